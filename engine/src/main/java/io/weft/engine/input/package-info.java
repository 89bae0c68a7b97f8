/** A worker's rows: read from the input, encoded for one model, and cut into batches. */
package io.weft.engine.input;
