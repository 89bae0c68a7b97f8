/** Jobs whose one server is an aggregator: those that work in passes, and boosting. */
package io.weft.simulation.job.aggregated;
