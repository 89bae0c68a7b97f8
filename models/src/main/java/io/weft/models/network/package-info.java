/**
 * The neural networks {@code mlp} and {@code deepfm}, whose dense layers run on the CPU or on a
 * GPU.
 */
package io.weft.models.network;
