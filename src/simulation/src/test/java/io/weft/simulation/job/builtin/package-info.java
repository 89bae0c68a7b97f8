/**
 * What the jobs that run Weft's own workers share: their tasks, input, faults and some invariants.
 */
package io.weft.simulation.job.builtin;
