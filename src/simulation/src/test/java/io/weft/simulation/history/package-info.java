/** Random histories: a seed gives a job, a cluster and faults, and every invariant must hold. */
package io.weft.simulation.history;
