/** Scenarios in which a worker or a server dies, hangs or is slow. */
package io.weft.simulation.scenario.tasks;
