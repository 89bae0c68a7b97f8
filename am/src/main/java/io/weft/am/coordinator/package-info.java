/**
 * The master's decisions. {@link io.weft.am.coordinator.Coordinator} takes an event and gives back
 * actions, on one thread. Nothing here or in the packages below does I/O, reads a clock of its own
 * or knows of Hadoop, so a simulation can drive it through any history.
 *
 * <p>Imports run down this list: {@code status}; {@code builtin} and {@code program}; {@code
 * driver}; {@code tasks} and {@code checkpoints}; {@code common}.
 */
package io.weft.am.coordinator;
