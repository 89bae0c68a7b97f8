/** A worker's side of training on the parameter servers. */
package io.weft.engine.gradient;
