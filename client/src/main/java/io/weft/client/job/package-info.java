/**
 * Checks a job before YARN is asked anything. {@link io.weft.client.job.CheckedJob#check} picks the
 * class for the job's kind; nothing else in the client tells the kinds apart.
 */
package io.weft.client.job;
