/** What the manual promises for a user's own program when things die. */
package io.weft.simulation.scenario.program;
