/** Bugs planted on purpose, which show that each invariant can fail. */
package io.weft.simulation.defect;
