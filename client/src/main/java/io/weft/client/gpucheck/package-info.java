/**
 * The {@code gpu-check} command, which compares training steps on each of a node's GPUs with the
 * CPU's. It uses no Hadoop, so that it runs from a small bundle.
 */
package io.weft.client.gpucheck;
