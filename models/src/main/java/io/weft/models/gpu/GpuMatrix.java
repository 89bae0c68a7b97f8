package io.weft.models.gpu;

import static io.weft.models.gpu.GpuFault.check;

import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/**
 * A matrix in the GPU's memory, which is used again for each batch.
 *
 * <p>Copies go through its {@linkplain #staging staging buffer}, pinned memory of the host, so that
 * they can be queued. A queued copy or launch must be over before the matrix is given another shape
 * or its staging buffer is touched. For the thread that uses the {@link Kernels}.
 */
public final class GpuMatrix {
  /** The most floats in a matrix, since a buffer's size in bytes must fit an int. */
  private static final int MAX_SIZE = Integer.MAX_VALUE / Float.BYTES;

  private final CUdeviceptr address = new CUdeviceptr();
  private final Pointer stagingAddress = new Pointer();
  private @Nullable FloatBuffer staging;
  private int capacity;
  private int rows;
  private int columns;

  GpuMatrix() {}

  public int rows() {
    return rows;
  }

  public int columns() {
    return columns;
  }

  CUdeviceptr address() {
    return address;
  }

  /** Sets the matrix's shape. Its contents are undefined afterwards. */
  public void reshape(int newRows, int newColumns) {
    long size = (long) newRows * newColumns;
    if (size > MAX_SIZE) {
      throw GpuFault.tooLarge(
          "A matrix of %s by %s is over the limit of 2 GB.".formatted(newRows, newColumns));
    }
    if (size > capacity) {
      // Batches differ a little in size, and an allocation stalls the device, so leave room.
      int wanted = (int) Math.min(MAX_SIZE, Math.max(size, capacity + capacity / 4));
      free();
      long bytes = (long) wanted * Float.BYTES;
      check("cuMemAlloc of %s bytes".formatted(bytes), JCudaDriver.cuMemAlloc(address, bytes));
      capacity = wanted;
    }
    rows = newRows;
    columns = newColumns;
  }

  /**
   * What {@link #upload} sends and {@link #download} fills, allocated at its first use. Several
   * threads may read or write different parts of it by index.
   */
  public FloatBuffer staging() {
    if (staging == null) {
      long bytes = (long) capacity * Float.BYTES;
      check(
          "cuMemAllocHost, pinning %s bytes of the node's own memory,".formatted(bytes),
          JCudaDriver.cuMemAllocHost(stagingAddress, bytes));
      staging =
          stagingAddress.getByteBuffer(0, bytes).order(ByteOrder.nativeOrder()).asFloatBuffer();
    }
    return staging;
  }

  /** Gives the matrix room for doubles, each in the place of two floats. */
  void reshapeForDoubles(int newRows, int newColumns) {
    reshape(newRows, 2 * newColumns);
  }

  /** The {@linkplain #staging staging buffer} of such a matrix. */
  DoubleBuffer stagedDoubles() {
    staging();
    return stagingAddress.getByteBuffer(0, bytes()).order(ByteOrder.nativeOrder()).asDoubleBuffer();
  }

  /** Queues a copy to the device. */
  public void upload() {
    check(
        "cuMemcpyHtoDAsync", JCudaDriver.cuMemcpyHtoDAsync(address, stagingAddress, bytes(), null));
  }

  /** Queues a copy from the device. */
  public void download() {
    staging();
    check(
        "cuMemcpyDtoHAsync", JCudaDriver.cuMemcpyDtoHAsync(stagingAddress, address, bytes(), null));
  }

  void free() {
    if (capacity > 0) {
      capacity = 0;
      check("cuMemFree", JCudaDriver.cuMemFree(address));
    }
    if (staging != null) {
      staging = null;
      check("cuMemFreeHost", JCudaDriver.cuMemFreeHost(stagingAddress));
    }
  }

  private long bytes() {
    return (long) rows * columns * Float.BYTES;
  }
}
