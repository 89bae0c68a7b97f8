/**
 * The master's decisions. {@link io.weft.am.coordinator.Coordinator} takes an event and gives back
 * actions, on one thread. Nothing here does I/O, reads a clock of its own or knows of Hadoop, so a
 * simulation can drive it through any history.
 */
package io.weft.am.coordinator;
