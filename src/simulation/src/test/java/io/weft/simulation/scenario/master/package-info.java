/** Scenarios in which the master dies or freezes, and what it shows of a job. */
package io.weft.simulation.scenario.master;
