package io.weft.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import jcuda.driver.CUdevice;
import jcuda.driver.CUresult;
import jcuda.driver.CUuuid;
import jcuda.driver.JCudaDriver;

/**
 * Asks the CUDA driver for its devices, making no context on any. The driver may hang or crash the
 * process, so only the main thread of {@link ProbeMain} calls this.
 */
final class CudaDriver {
  private static final int MAX_NAME_BYTES = 256;

  private CudaDriver() {}

  static List<Gpu> devices() throws GpuException {
    load();
    check("cuInit", JCudaDriver.cuInit(0));
    int[] count = new int[1];
    check("cuDeviceGetCount", JCudaDriver.cuDeviceGetCount(count));
    List<Gpu> gpus = new ArrayList<>();
    for (int ordinal = 0; ordinal < count[0]; ordinal++) {
      gpus.add(describe(ordinal));
    }
    return gpus;
  }

  // JCuda would load it too, but would bury the reason for a failure under its own fallback's.
  private static void load() throws GpuException {
    try {
      System.loadLibrary(JCudaLibrary.NAME);
    } catch (UnsatisfiedLinkError e) {
      String reason = String.valueOf(e.getMessage());
      if (reason.contains("libcuda.so")) {
        throw new GpuException(
            "The NVIDIA driver cannot be loaded on this node ("
                + reason
                + "). Install it, or put the folder of libcuda.so.1 on LD_LIBRARY_PATH.",
            e);
      }
      throw new GpuException(
          JCudaLibrary.fileName()
              + " cannot be loaded ("
              + reason
              + "). It needs Linux on x86-64, and its folder on LD_LIBRARY_PATH.",
          e);
    }
  }

  private static Gpu describe(int ordinal) throws GpuException {
    CUdevice device = new CUdevice();
    check("cuDeviceGet", JCudaDriver.cuDeviceGet(device, ordinal));
    byte[] name = new byte[MAX_NAME_BYTES];
    check("cuDeviceGetName", JCudaDriver.cuDeviceGetName(name, name.length, device));
    long[] memory = new long[1];
    check("cuDeviceTotalMem", JCudaDriver.cuDeviceTotalMem(memory, device));
    CUuuid uuid = new CUuuid();
    check("cuDeviceGetUuid", JCudaDriver.cuDeviceGetUuid(uuid, device));
    ByteBuffer bits = ByteBuffer.wrap(uuid.bytes);
    return new Gpu(
        "GPU-" + new UUID(bits.getLong(), bits.getLong()),
        new String(name, UTF_8).split("\0", 2)[0],
        memory[0]);
  }

  private static void check(String call, int result) throws GpuException {
    if (result == CUresult.CUDA_SUCCESS) {
      return;
    }
    String inherited = System.getenv("CUDA_VISIBLE_DEVICES");
    throw new GpuException(
        String.format(
            "The CUDA driver's %s failed with %s (%s); CUDA_VISIBLE_DEVICES is %s. Check that"
                + " nvidia-smi shows this node's GPUs to the container's user.",
            call,
            CUresult.stringFor(result),
            result,
            inherited == null ? "not set" : '"' + inherited + '"'));
  }
}
