/**
 * A user's own program, under the real coordinator and the real agents. Only the program itself and
 * its node's disk are made up: it counts steps, and each file that it writes says who wrote it.
 */
package io.weft.simulation.job.program;
