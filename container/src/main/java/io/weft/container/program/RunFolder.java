package io.weft.container.program;

import com.google.common.primitives.Longs;
import java.io.File;
import java.nio.file.Path;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.commons.io.FileUtils;

/** One run's files. */
record RunFolder(Path root) {
  /** Made by a program, last, in a step's folder. */
  static final String DONE = "_DONE";

  Path checkpoints(int rank) {
    return root.resolve("checkpoints-" + rank);
  }

  Path output(int rank) {
    return root.resolve("output-" + rank);
  }

  Path restored(int rank) {
    return root.resolve("restored-" + rank);
  }

  /**
   * Where the {@code weft} module puts the latest report, and a file for each process that it is
   * in.
   */
  Path reports() {
    return root.resolve("reports");
  }

  /** The rank's finished steps. */
  TreeMap<Long, Path> steps(int rank) {
    TreeMap<Long, Path> steps = new TreeMap<>();
    for (File folder :
        Objects.requireNonNullElse(checkpoints(rank).toFile().listFiles(), new File[0])) {
      Long step = Longs.tryParse(folder.getName());
      if (step != null && step >= 0 && new File(folder, DONE).exists()) {
        steps.put(step, folder.toPath());
      }
    }
    return steps;
  }

  /** Does its best: whatever stays goes with the container. */
  static void remove(Path folder) {
    FileUtils.deleteQuietly(folder.toFile());
  }
}
