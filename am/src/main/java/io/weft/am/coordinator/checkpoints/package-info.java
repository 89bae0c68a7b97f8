/** Commits checkpoints, retries those that fail, and knows which are intact or overdue. */
package io.weft.am.coordinator.checkpoints;
