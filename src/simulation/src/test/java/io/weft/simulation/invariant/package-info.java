/** The invariants that hold for every kind of job. */
package io.weft.simulation.invariant;
