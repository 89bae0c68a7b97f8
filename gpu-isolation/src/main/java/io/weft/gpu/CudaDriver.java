package io.weft.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.CUresult;
import jcuda.driver.CUuuid;
import jcuda.driver.JCudaDriver;

/**
 * Calls the CUDA driver. The driver may hang or crash the process, so only the main thread of
 * {@link ProbeMain} calls this.
 */
final class CudaDriver {
  private static final int MAX_NAME_BYTES = 256;

  /**
   * A device counts as free while no more than this, plus a tenth of its memory, is in use.
   * Contexts and a display can take that much.
   */
  private static final long IDLE_BYTES = 1L << 30;

  private static final int THREADS = 256;
  private static final int BLOCKS = 256;

  private CudaDriver() {}

  static List<Gpu> devices() throws GpuException {
    load();
    int result = JCudaDriver.cuInit(0);
    if (result != CUresult.CUDA_SUCCESS) {
      String inherited = System.getenv("CUDA_VISIBLE_DEVICES");
      throw new GpuException(
          "%s CUDA_VISIBLE_DEVICES is %s. Check that nvidia-smi shows the GPUs to this user."
              .formatted(
                  failed("cuInit", result), inherited == null ? "not set" : '"' + inherited + '"'));
    }
    int[] count = new int[1];
    check("cuDeviceGetCount", JCudaDriver.cuDeviceGetCount(count));
    List<Gpu> gpus = new ArrayList<>();
    for (int ordinal = 0; ordinal < count[0]; ordinal++) {
      gpus.add(describe(ordinal));
    }
    return gpus;
  }

  /**
   * Runs the health check on the first visible device. Call {@link #devices} first. What the check
   * allocates is freed only when the process ends.
   */
  static void checkFirstDevice() throws GpuException {
    CUdevice device = new CUdevice();
    check("cuDeviceGet", JCudaDriver.cuDeviceGet(device, 0));
    CUcontext context = new CUcontext();
    check("cuDevicePrimaryCtxRetain", JCudaDriver.cuDevicePrimaryCtxRetain(context, device));
    check("cuCtxSetCurrent", JCudaDriver.cuCtxSetCurrent(context));
    long[] free = new long[1];
    long[] total = new long[1];
    check("cuMemGetInfo", JCudaDriver.cuMemGetInfo(free, total));
    long used = total[0] - free[0];
    if (used > IDLE_BYTES + total[0] / 10) {
      throw GpuException.busy(
          "Another process uses %s MB of its %s MB.".formatted(used >> 20, total[0] >> 20));
    }
    runKernel();
  }

  private static void runKernel() throws GpuException {
    CUmodule module = new CUmodule();
    try (InputStream ptx = requireNonNull(CudaDriver.class.getResourceAsStream("probe.ptx"))) {
      check(
          "cuModuleLoadData",
          JCudaDriver.cuModuleLoadData(module, new String(ptx.readAllBytes(), UTF_8)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    CUfunction kernel = new CUfunction();
    check("cuModuleGetFunction", JCudaDriver.cuModuleGetFunction(kernel, module, "probe"));
    float[] numbers = new float[BLOCKS * THREADS];
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = i;
    }
    long bytes = (long) numbers.length * Float.BYTES;
    CUdeviceptr x = new CUdeviceptr();
    CUdeviceptr y = new CUdeviceptr();
    check("cuMemAlloc", JCudaDriver.cuMemAlloc(x, bytes));
    check("cuMemAlloc", JCudaDriver.cuMemAlloc(y, bytes));
    check("cuMemcpyHtoD", JCudaDriver.cuMemcpyHtoD(x, Pointer.to(numbers), bytes));
    Pointer arguments =
        Pointer.to(
            Pointer.to(new int[] {numbers.length}),
            Pointer.to(new int[] {THREADS}),
            Pointer.to(x),
            Pointer.to(y));
    check(
        "cuLaunchKernel",
        JCudaDriver.cuLaunchKernel(kernel, BLOCKS, 1, 1, THREADS, 1, 1, 0, null, arguments, null));
    check("cuCtxSynchronize", JCudaDriver.cuCtxSynchronize());
    check("cuMemcpyDtoH", JCudaDriver.cuMemcpyDtoH(Pointer.to(numbers), y, bytes));
    for (int i = 0; i < numbers.length; i++) {
      if (numbers[i] != 3 * (numbers.length - 1 - i) + 1) {
        throw new GpuException("A test kernel gave a wrong answer.");
      }
    }
  }

  // Loads JCuda's native library. JCuda would do that itself, but after a failure it tries a
  // fallback, whose error hides the real reason.
  private static void load() throws GpuException {
    try {
      System.loadLibrary(JCudaLibrary.NAME);
    } catch (UnsatisfiedLinkError e) {
      String reason = String.valueOf(e.getMessage());
      if (reason.contains("libcuda.so")) {
        throw new GpuException(
            "The NVIDIA driver cannot be loaded on this node ("
                + reason.substring(reason.indexOf("libcuda.so"))
                + "). Install it, or put its folder on LD_LIBRARY_PATH, for a job with --env.",
            e);
      }
      throw new GpuException(
          JCudaLibrary.fileName()
              + " cannot be loaded ("
              + reason
              + "). It needs Linux on x86-64, the libstdc++ of GCC 5 or newer, and its folder on"
              + " LD_LIBRARY_PATH. A job can ship a libstdc++ with --native-libs.",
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
    // A device in exclusive mode answers DEVICE_UNAVAILABLE while another process has it.
    if (result == CUresult.CUDA_ERROR_OUT_OF_MEMORY
        || result == CUresult.CUDA_ERROR_DEVICE_UNAVAILABLE) {
      throw GpuException.busy("Another process has it: " + failed(call, result));
    }
    if (result != CUresult.CUDA_SUCCESS) {
      throw new GpuException(failed(call, result));
    }
  }

  private static String failed(String call, int result) {
    return "%s failed with %s (%s).".formatted(call, CUresult.stringFor(result), result);
  }
}
