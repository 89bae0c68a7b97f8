package io.weft.gpu;

import java.util.List;

/** What the choice of devices needs to know of the driver. */
interface Driver {
  /**
   * Returns the visible devices in the driver's order, making no context on any.
   *
   * @throws GpuException if the driver is missing, sees no device, fails, crashes or hangs
   */
  List<Gpu> list() throws GpuException;

  /**
   * Makes a context on the device, takes memory and runs a kernel.
   *
   * @throws GpuException if that fails, or another process fills the device
   */
  void check(Gpu gpu) throws GpuException;

  /** Whether some process has a context on one of the devices; false if that cannot be told. */
  boolean hasProcessOn(List<Gpu> gpus);
}
