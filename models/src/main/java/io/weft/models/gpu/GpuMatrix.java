package io.weft.models.gpu;

import static io.weft.models.gpu.GpuFault.check;

import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;
import org.jspecify.annotations.Nullable;

/**
 * A matrix in the GPU's memory, which is used again for each batch. If it is ever copied, that goes
 * through pinned memory of its own, so that the copy can be queued. A queued copy or launch must be
 * over before the matrix is given another shape or other numbers.
 */
public final class GpuMatrix {
  /** A buffer's bytes are counted in an int. */
  private static final int MAX_SIZE = Integer.MAX_VALUE / Float.BYTES;

  private record Pinned(Pointer address, FloatBuffer numbers) {}

  private final CUdeviceptr address = new CUdeviceptr();
  private @Nullable Pinned pinned;
  private int capacity;
  private int rows;
  private int columns;

  public int rows() {
    return rows;
  }

  public int columns() {
    return columns;
  }

  public int size() {
    return rows * columns;
  }

  CUdeviceptr address() {
    return address;
  }

  /** The numbers are undefined afterwards. */
  void reshape(int newRows, int newColumns) {
    long size = (long) newRows * newColumns;
    if (size > MAX_SIZE) {
      throw GpuFault.tooLarge(
          "A matrix of %s by %s is over the limit of 2 GB.".formatted(newRows, newColumns));
    }
    if (size > capacity) {
      // Batches differ a little, and to allocate stalls the device.
      int wanted = (int) Math.min(MAX_SIZE, Math.max(size, capacity + capacity / 4));
      free();
      long bytes = (long) wanted * Float.BYTES;
      check("cuMemAlloc of %s bytes".formatted(bytes), JCudaDriver.cuMemAlloc(address, bytes));
      capacity = wanted;
    }
    rows = newRows;
    columns = newColumns;
  }

  /** Queues a copy to the device. The array may be longer, and may be changed at once. */
  public void upload(int newRows, int newColumns, float[] numbers) {
    reshape(newRows, newColumns);
    Pinned host = pinned();
    host.numbers().put(0, numbers, 0, size());
    check(
        "cuMemcpyHtoDAsync", JCudaDriver.cuMemcpyHtoDAsync(address, host.address(), bytes(), null));
  }

  /** Queues a copy from the device, for {@link #addTo}. */
  public void download() {
    check(
        "cuMemcpyDtoHAsync",
        JCudaDriver.cuMemcpyDtoHAsync(pinned().address(), address, bytes(), null));
  }

  /** Adds the numbers that the last {@link #download}, which must be over, has brought. */
  public void addTo(float[] sums) {
    FloatBuffer numbers = pinned().numbers();
    for (int i = 0, size = size(); i < size; i++) {
      sums[i] += numbers.get(i);
    }
  }

  void free() {
    if (capacity > 0) {
      capacity = 0;
      check("cuMemFree", JCudaDriver.cuMemFree(address));
    }
    if (pinned != null) {
      check("cuMemFreeHost", JCudaDriver.cuMemFreeHost(pinned.address()));
      pinned = null;
    }
  }

  private Pinned pinned() {
    if (pinned == null) {
      Pointer host = new Pointer();
      long bytes = (long) capacity * Float.BYTES;
      check(
          "cuMemAllocHost, pinning %s bytes of the node's own memory,".formatted(bytes),
          JCudaDriver.cuMemAllocHost(host, bytes));
      pinned =
          new Pinned(
              host, host.getByteBuffer(0, bytes).order(ByteOrder.nativeOrder()).asFloatBuffer());
    }
    return pinned;
  }

  private long bytes() {
    return (long) size() * Float.BYTES;
  }
}
