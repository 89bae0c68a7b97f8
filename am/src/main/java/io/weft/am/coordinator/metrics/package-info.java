/** Adds the lanes' scores up into the measures that a summary shows. */
package io.weft.am.coordinator.metrics;
