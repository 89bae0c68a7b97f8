/** Drives the jobs that Weft's own workers and servers run: training and prediction. */
package io.weft.am.coordinator.builtin;
