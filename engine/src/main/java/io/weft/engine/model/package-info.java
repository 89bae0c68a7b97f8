/** Saved models: their format, writing them, and reading them to score or to start from. */
package io.weft.engine.model;
