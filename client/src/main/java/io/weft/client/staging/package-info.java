/**
 * The files that go to a job's containers: finding and checking the user's, the job's staging
 * folder, and the cache of large files.
 */
package io.weft.client.staging;
