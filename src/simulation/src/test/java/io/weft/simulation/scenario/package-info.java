/** Scripted histories. Each test below strikes at a chosen moment and checks the exact answer. */
package io.weft.simulation.scenario;
