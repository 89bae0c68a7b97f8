package io.weft.core.job;

import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;

/** The memory, cores and GPUs of one container. */
public record ContainerShape(int megabytes, int cores, int gpus) {
  public static ContainerShape ofMaster(Settings settings) {
    return new ContainerShape(settings.get(Options.MASTER_MEMORY), 1, 0);
  }

  public static ContainerShape of(Role role, Settings settings) {
    return switch (role) {
      case SERVER ->
          new ContainerShape(
              settings.get(Options.SERVER_MEMORY), settings.get(Options.SERVER_CORES), 0);
      case WORKER ->
          new ContainerShape(
              settings.get(Options.WORKER_MEMORY),
              settings.get(Options.WORKER_CORES),
              settings.get(Options.WORKER_GPUS));
    };
  }
}
