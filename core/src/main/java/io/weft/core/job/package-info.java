/**
 * What the client hands to a job's containers, and the names of the files through which the client,
 * the master and the agents find one another.
 */
package io.weft.core.job;
