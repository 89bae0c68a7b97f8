/**
 * Hands a checked job to YARN. {@link io.weft.client.submit.JobSubmitter} decides whether the job
 * must run at all, stages its files, claims its folders and submits it.
 */
package io.weft.client.submit;
