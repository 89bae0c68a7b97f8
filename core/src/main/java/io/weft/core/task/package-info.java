/** What every kind of task is built from: its disk, its background work and its progress. */
package io.weft.core.task;
