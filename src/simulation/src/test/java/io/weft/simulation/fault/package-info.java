/** What can be done to a simulated cluster, and how a random history picks the victims. */
package io.weft.simulation.fault;
