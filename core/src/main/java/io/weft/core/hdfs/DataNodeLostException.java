package io.weft.core.hdfs;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.Path;

/** A write was given up because one of its DataNodes vanished. Another try avoids that one. */
public final class DataNodeLostException extends IOException {
  private static final long serialVersionUID = 1L;

  DataNodeLostException(Path file, List<?> nodes) {
    super(
        "The write of %s was given up, since the DataNode %s cannot be reached."
            .formatted(file, nodes));
  }
}
