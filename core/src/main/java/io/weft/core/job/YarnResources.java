package io.weft.core.job;

import com.google.common.primitives.Ints;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;

/** Converts between a {@link ContainerShape} and YARN's {@link Resource}. */
public final class YarnResources {
  private YarnResources() {}

  /** With GPUs, this JVM must already have loaded the cluster's resource types. */
  public static Resource of(ContainerShape shape) {
    Resource resource = Resource.newInstance(shape.megabytes(), shape.cores());
    if (shape.gpus() > 0) {
      resource.setResourceValue(ResourceInformation.GPU_URI, shape.gpus());
    }
    return resource;
  }

  /** YARN gives a negative amount for a resource of which a user has had more than their share. */
  public static ContainerShape roomIn(Resource room) {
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
}
