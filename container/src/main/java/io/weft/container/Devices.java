package io.weft.container;

import io.weft.container.host.Host;
import io.weft.core.control.Failure;
import io.weft.gpu.Gpu;
import io.weft.gpu.GpuException;
import io.weft.gpu.GpuLease;
import io.weft.gpu.GpuProbe;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The GPUs that every incarnation of a container's task will have.
 *
 * @param lease kept, because the garbage collector would free the devices
 * @param failure why the container can run no task
 */
record Devices(@Nullable GpuLease lease, @Nullable Failure failure) {
  private static final Duration PROBE_DEADLINE = Duration.ofSeconds(60);

  /** Outside any container's folders, because every job on the node must meet in it. */
  private static final Path LOCKS = Path.of("/tmp/weft-gpu-locks");

  static Devices take(int count) {
    try {
      return new Devices(
          count == 0
              ? null
              : GpuLease.take(new GpuProbe(Host.smallJava(), PROBE_DEADLINE).list(), count, LOCKS),
          null);
    } catch (GpuException e) {
      return new Devices(
          null,
          new Failure(Failure.Kind.NODE, "could not get its GPUs", String.valueOf(e.getMessage())));
    }
  }

  List<String> uuids() {
    return lease == null ? List.of() : lease.gpus().stream().map(Gpu::uuid).toList();
  }
}
