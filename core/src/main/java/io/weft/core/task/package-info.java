/**
 * What tasks are built from: the part that all servers share, their disk and background work, and
 * the watch on a task's progress.
 */
package io.weft.core.task;
