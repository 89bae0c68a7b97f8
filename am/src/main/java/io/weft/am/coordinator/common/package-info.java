/**
 * What all parts of the coordinator share: the events that it takes, the actions that it returns,
 * the values that those carry, and the context through which a part logs, acts and ends the job.
 */
package io.weft.am.coordinator.common;
