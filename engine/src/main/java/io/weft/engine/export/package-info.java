/** The model folder: a checkpoint's weights, without the optimizer's state, sorted by key. */
package io.weft.engine.export;
