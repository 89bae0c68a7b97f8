package io.weft.core.hdfs;

import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;

/**
 * Calls {@link LocatedBlock#getLocations} by reflection. Its return type is narrower from Hadoop
 * 3.3 on, so a direct call would not link against 3.1 or 3.2.
 */
final class BlockLocations {
  private BlockLocations() {}

  /** The block's DataNodes. Reordering the list reorders the block's own array. */
  static List<DatanodeInfo> of(LocatedBlock block) {
    try {
      return Arrays.asList(
          (DatanodeInfo[]) LocatedBlock.class.getMethod("getLocations").invoke(block));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This Hadoop's LocatedBlock does not give its locations.", e);
    }
  }
}
