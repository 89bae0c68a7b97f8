/** Jobs of {@code predict}. */
package io.weft.simulation.job.predict;
