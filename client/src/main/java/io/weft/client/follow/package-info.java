/**
 * Reaches a job that has been submitted: follows it, passes commands to its master, and reports how
 * it ended. The job may have been started by an older release.
 */
package io.weft.client.follow;
