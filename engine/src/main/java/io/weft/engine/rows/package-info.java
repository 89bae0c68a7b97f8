/** A worker's rows: read, encoded for a model, batched and scored. */
package io.weft.engine.rows;
