package io.weft.local;

import io.weft.core.control.Role;
import io.weft.core.job.ContainerShape;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.util.function.ToLongFunction;

/**
 * How many nodes a cluster has, and what each offers. If {@code gpus} is 0, the cluster has no
 * resource type for GPUs.
 */
record ClusterShape(int nodes, int megabytes, int cores, int gpus) {
  /** YARN rounds each container's memory up to a multiple of this. */
  static final int MEGABYTES_STEP = 128;

  static ClusterShape standard(int nodes, int gpus) {
    return new ClusterShape(nodes, 8192, 8, gpus);
  }

  /** One node, which starts soonest, with room for the job and a spare container of each kind. */
  static ClusterShape fitting(Settings job) {
    return new ClusterShape(
        1,
        total(job, ClusterShape::roundedMegabytes),
        total(job, ContainerShape::cores),
        total(job, ContainerShape::gpus));
  }

  private static int total(Settings job, ToLongFunction<ContainerShape> amount) {
    long workers = job.get(Options.WORKERS).max() + 1L;
    long servers = job.get(Options.SERVERS) + 1L;
    long total =
        2 * amount.applyAsLong(ContainerShape.ofMaster(job))
            + workers * amount.applyAsLong(ContainerShape.of(Role.WORKER, job))
            + servers * amount.applyAsLong(ContainerShape.of(Role.SERVER, job));
    if (total > Integer.MAX_VALUE) {
      throw new BadSettingException(
          "The job is too large for --local. Ask for fewer or smaller containers.");
    }
    return (int) total;
  }

  private static long roundedMegabytes(ContainerShape shape) {
    return ((long) shape.megabytes() + MEGABYTES_STEP - 1) / MEGABYTES_STEP * MEGABYTES_STEP;
  }
}
