/** Jobs that train on parameter servers: async, sync and with a quorum. */
package io.weft.simulation.job.gradient;
