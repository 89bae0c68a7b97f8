/** Scenarios in which checkpoints are cut, fail, hang or are damaged. */
package io.weft.simulation.scenario.checkpoints;
