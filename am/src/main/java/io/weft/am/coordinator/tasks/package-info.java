/**
 * Keeps a job's tasks running, whatever their work is: asks for containers, starts processes, holds
 * them to deadlines, restarts them and avoids bad nodes. Start at {@link
 * io.weft.am.coordinator.tasks.TaskManager}.
 */
package io.weft.am.coordinator.tasks;
