/**
 * The real coordinator, agents, servers and workers on one seeded scheduler, in virtual time.
 *
 * <p>{@code cluster} has the stand-ins for YARN, the network and the file system. {@code job} has
 * the kinds of job that run on them, each with its own invariants; {@code invariant} has those that
 * hold for all, and {@code fault} what can go wrong. There are three sorts of test: {@code history}
 * draws jobs and faults at random, {@code scenario} scripts one behaviour at a time, and {@code
 * defect} plants bugs to show that each invariant can fail. All times are milliseconds.
 */
package io.weft.simulation;
