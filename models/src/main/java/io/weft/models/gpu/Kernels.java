package io.weft.models.gpu;

import static io.weft.models.gpu.GpuFault.check;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;

/**
 * The kernels of {@code src/cuda/layers.cu}, loaded on the first GPU that this process sees.
 * Launches and copies are queued in order, and have happened once {@link #await} returns. For one
 * thread at a time, which calls {@link #enter} first.
 */
public final class Kernels implements AutoCloseable {
  private static final int THREADS = 256;
  private static final int TILE = 64;
  private static final int STRIP = 32;

  private final CUdevice device = new CUdevice();
  private final CUcontext context = new CUcontext();
  private final CUmodule module = new CUmodule();
  private final Map<String, CUfunction> functions = new HashMap<>();
  private final List<GpuMatrix> matrices = new ArrayList<>();

  public Kernels() {
    check("cuInit", JCudaDriver.cuInit(0));
    check("cuDeviceGet", JCudaDriver.cuDeviceGet(device, 0));
    check("cuDevicePrimaryCtxRetain", JCudaDriver.cuDevicePrimaryCtxRetain(context, device));
    enter();
    try (InputStream ptx = requireNonNull(Kernels.class.getResourceAsStream("layers.ptx"))) {
      check(
          "cuModuleLoadData",
          JCudaDriver.cuModuleLoadData(module, new String(ptx.readAllBytes(), UTF_8)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** CUDA keeps the current context with the thread. */
  public void enter() {
    check("cuCtxSetCurrent", JCudaDriver.cuCtxSetCurrent(context));
  }

  /** An empty matrix, which lives until {@link #close}. */
  public GpuMatrix matrix() {
    GpuMatrix matrix = new GpuMatrix();
    matrices.add(matrix);
    return matrix;
  }

  public void rectify(GpuMatrix x) {
    launch("rectify", parts(x.size(), THREADS), List.of(x.size()), x);
  }

  /** y = x w + bias, through ReLU if {@code rectified}. */
  public void forward(GpuMatrix x, GpuMatrix w, GpuMatrix bias, boolean rectified, GpuMatrix y) {
    y.reshape(x.rows(), w.columns());
    launch(
        "forward",
        tiles(y),
        List.of(x.rows(), w.rows(), w.columns(), rectified ? 1 : 0),
        x,
        w,
        bias,
        y);
  }

  /** dw = x' dy. */
  public void weightGradient(GpuMatrix x, GpuMatrix dy, GpuMatrix dw) {
    dw.reshape(x.columns(), dy.columns());
    launch("weight_gradient", tiles(dw), List.of(x.rows(), x.columns(), dy.columns()), x, dy, dw);
  }

  /** dx = dy w', and if x was {@code rectified}, nothing for the units that ReLU shut off. */
  public void inputGradient(
      GpuMatrix x, boolean rectified, GpuMatrix w, GpuMatrix dy, GpuMatrix dx) {
    dx.reshape(x.rows(), x.columns());
    launch(
        "input_gradient",
        tiles(dx),
        List.of(x.rows(), w.rows(), w.columns(), rectified ? 1 : 0),
        x,
        w,
        dy,
        dx);
  }

  /** The sums of dy's columns. */
  public void biasGradient(GpuMatrix dy, GpuMatrix db) {
    db.reshape(1, dy.columns());
    launch("bias_gradient", parts(dy.columns(), STRIP), List.of(dy.rows(), dy.columns()), dy, db);
  }

  public void await() {
    check("cuCtxSynchronize", JCudaDriver.cuCtxSynchronize());
  }

  @Override
  public void close() {
    enter();
    await();
    matrices.forEach(GpuMatrix::free);
    check("cuModuleUnload", JCudaDriver.cuModuleUnload(module));
    check("cuDevicePrimaryCtxRelease", JCudaDriver.cuDevicePrimaryCtxRelease(device));
  }

  /** Every kernel takes its numbers first, and then its matrices. */
  private void launch(String kernel, int blocks, List<Integer> numbers, GpuMatrix... arrays) {
    Pointer arguments =
        Pointer.to(
            Stream.concat(
                    numbers.stream().map(number -> Pointer.to(new int[] {number})),
                    Stream.of(arrays).map(matrix -> Pointer.to(matrix.address())))
                .toArray(Pointer[]::new));
    check(
        "The kernel " + kernel,
        JCudaDriver.cuLaunchKernel(
            functions.computeIfAbsent(kernel, this::find),
            blocks,
            1,
            1,
            THREADS,
            1,
            1,
            0,
            null,
            arguments,
            null));
  }

  private CUfunction find(String kernel) {
    CUfunction function = new CUfunction();
    check("cuModuleGetFunction", JCudaDriver.cuModuleGetFunction(function, module, kernel));
    return function;
  }

  private static int tiles(GpuMatrix result) {
    return parts(result.rows(), TILE) * parts(result.columns(), TILE);
  }

  private static int parts(int whole, int part) {
    return (whole + part - 1) / part;
  }
}
