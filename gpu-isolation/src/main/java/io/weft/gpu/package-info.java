/**
 * From a granted count of GPUs to particular devices.
 *
 * <p>YARN grants a number, and on many clusters hides no device. {@link io.weft.gpu.GpuProbe} asks
 * the driver what a container can see, and {@link io.weft.gpu.GpuLease} takes some of those so that
 * no other Weft container on the node does. {@link io.weft.gpu.GpuSelector} puts them together, and
 * passes over devices that are full or do not work.
 */
package io.weft.gpu;
