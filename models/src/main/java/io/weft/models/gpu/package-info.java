/**
 * Matrices and matrix products on a GPU, through the CUDA driver. The kernels' source is {@code
 * src/cuda/products.cu}.
 */
package io.weft.models.gpu;
