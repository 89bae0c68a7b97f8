/**
 * The real coordinator, parameter servers and workers on one seeded scheduler, in virtual time.
 *
 * <p>A {@link io.weft.simulation.World} holds hand-written stand-ins for YARN, the agents, the
 * network and the file system, and checks each {@link io.weft.simulation.Invariant} as it runs.
 * {@link io.weft.simulation.SimulationTest} puts it through random histories of faults; the other
 * tests script one behaviour each. All times are milliseconds.
 */
package io.weft.simulation;
