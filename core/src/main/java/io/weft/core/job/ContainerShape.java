package io.weft.core.job;

import com.google.common.primitives.Ints;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;

/** What one container is asked of YARN with. */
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

  /** YARN gives a negative amount for a resource of which a user has had more than their share. */
  public static ContainerShape ofRoom(Resource room) {
    return new ContainerShape(
        Ints.saturatedCast(Math.max(0, room.getMemorySize())),
        Math.max(0, room.getVirtualCores()),
        Ints.saturatedCast(Math.max(0, gpusIn(room))));
  }

  /** The GPUs in a grant or on a node; 0 where the cluster has no such resource type. */
  public static long gpusIn(Resource resource) {
    for (ResourceInformation type : resource.getResources()) {
      if (type.getName().equals(ResourceInformation.GPU_URI)) {
        return type.getValue();
      }
    }
    return 0;
  }

  /** With GPUs, this JVM must already have loaded the cluster's resource types. */
  public Resource toResource() {
    Resource resource = Resource.newInstance(megabytes, cores);
    if (gpus > 0) {
      resource.setResourceValue(ResourceInformation.GPU_URI, gpus);
    }
    return resource;
  }
}
