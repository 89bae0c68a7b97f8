/** Scenarios in which containers, nodes and links come and go. */
package io.weft.simulation.scenario.yarn;
