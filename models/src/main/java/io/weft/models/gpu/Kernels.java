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
 * The kernels of {@code src/cuda/products.cu}, loaded on the first GPU that this process sees.
 *
 * <p>They compute products of doubles, and the three matrix products of a fully connected layer. A
 * layer's weights {@code w}, and their gradient {@code dw}, have a row for each input and then one
 * for the bias. Each method gives its result the right shape.
 *
 * <p>Launches and copies are queued in order, and have happened once {@link #await} returns. For
 * one thread at a time, which calls {@link #enter} first.
 */
public final class Kernels implements AutoCloseable {
  private static final int THREADS = 256;
  private static final int SMALLEST_TILE = 32;
  private static final int LARGEST_TILE = 128;
  private static final int TILE_OF_DOUBLES = 16;

  /** Larger tiles compute faster, as long as there are enough of them to fill a large GPU. */
  private static final int ENOUGH_TILES = 96;

  // The values of Product in products.cu.
  private static final int FORWARD = 0;
  private static final int WEIGHT_GRADIENT = 1;
  private static final int INPUT_GRADIENT = 2;

  private final CUdevice device = new CUdevice();
  private final CUcontext context = new CUcontext();
  private final CUmodule module = new CUmodule();
  private final Map<String, CUfunction> kernelsByName = new HashMap<>();
  private final List<GpuMatrix> matrices = new ArrayList<>();

  public Kernels() {
    check("cuInit", JCudaDriver.cuInit(0));
    check("cuDeviceGet", JCudaDriver.cuDeviceGet(device, 0));
    check("cuDevicePrimaryCtxRetain", JCudaDriver.cuDevicePrimaryCtxRetain(context, device));
    enter();
    try (InputStream ptx = requireNonNull(Kernels.class.getResourceAsStream("products.ptx"))) {
      check(
          "cuModuleLoadData",
          JCudaDriver.cuModuleLoadData(module, new String(ptx.readAllBytes(), UTF_8)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Makes the GPU's context current on the calling thread, since CUDA keeps a current context for
   * each thread.
   */
  public void enter() {
    check("cuCtxSetCurrent", JCudaDriver.cuCtxSetCurrent(context));
  }

  /** An empty matrix, which lives until {@link #close}. */
  public GpuMatrix matrix() {
    GpuMatrix matrix = new GpuMatrix();
    matrices.add(matrix);
    return matrix;
  }

  /** y = x w + bias, through ReLU if {@code rectified}. */
  public void forward(GpuMatrix x, GpuMatrix w, boolean rectified, GpuMatrix y) {
    y.reshape(x.rows(), w.columns());
    launch(FORWARD, rectified, x.rows(), w.columns(), x.columns(), x, w, x, y);
  }

  /** dw = x' dy, followed by the bias's row, which holds the sums of dy's columns. */
  public void weightGradient(GpuMatrix x, GpuMatrix dy, GpuMatrix dw) {
    dw.reshape(x.columns() + 1, dy.columns());
    launch(WEIGHT_GRADIENT, false, x.columns(), dy.columns(), x.rows(), x, dy, x, dw);
  }

  /** dx = dy w'. If x was {@code rectified}, dx is zero for the units that ReLU shut off. */
  public void inputGradient(
      GpuMatrix x, boolean rectified, GpuMatrix w, GpuMatrix dy, GpuMatrix dx) {
    dx.reshape(x.rows(), x.columns());
    launch(INPUT_GRADIENT, rectified, x.rows(), x.columns(), dy.columns(), dy, w, x, dx);
  }

  /**
   * c = a b', or a' b if the terms of a sum lie {@code inColumns}. It has m by n results, each a
   * sum of k terms.
   */
  void productOfDoubles(
      boolean inColumns, int m, int n, int k, GpuMatrix a, GpuMatrix b, GpuMatrix c) {
    c.reshapeForDoubles(m, n);
    launch(
        "product_of_doubles",
        tiles(m, n, TILE_OF_DOUBLES),
        List.of(inColumns ? 1 : 0, m, n, k),
        a,
        b,
        c);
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

  /** Queues a product with m by n results, each a sum of k terms. */
  private void launch(int kind, boolean rectified, int m, int n, int k, GpuMatrix... operands) {
    int tile = LARGEST_TILE;
    while (tile > SMALLEST_TILE && (m / tile) * (n / tile) < ENOUGH_TILES) {
      tile /= 2;
    }
    launch(
        "product" + tile, tiles(m, n, tile), List.of(kind, rectified ? 1 : 0, m, n, k), operands);
  }

  private static int tiles(int m, int n, int tile) {
    return ((m - 1) / tile + 1) * ((n - 1) / tile + 1);
  }

  private void launch(String name, int blocks, List<Integer> numbers, GpuMatrix... operands) {
    Pointer arguments =
        Pointer.to(
            Stream.concat(
                    numbers.stream().map(number -> Pointer.to(new int[] {number})),
                    Stream.of(operands).map(matrix -> Pointer.to(matrix.address())))
                .toArray(Pointer[]::new));
    CUfunction kernel = kernelsByName.computeIfAbsent(name, this::findKernel);
    check(
        "cuLaunchKernel",
        JCudaDriver.cuLaunchKernel(kernel, blocks, 1, 1, THREADS, 1, 1, 0, null, arguments, null));
  }

  private CUfunction findKernel(String name) {
    CUfunction kernel = new CUfunction();
    check("cuModuleGetFunction", JCudaDriver.cuModuleGetFunction(kernel, module, name));
    return kernel;
  }
}
