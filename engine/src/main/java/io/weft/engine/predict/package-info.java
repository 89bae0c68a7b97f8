/** The worker's side of {@code predict}: it scores lanes, and writes a file for each. */
package io.weft.engine.predict;
