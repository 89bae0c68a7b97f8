package io.weft.container.checkpoint;

import com.google.common.primitives.Longs;
import java.io.File;
import java.nio.file.Path;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.commons.io.FileUtils;

/** One run's files. */
public record RunFolder(Path root) {
  /** Made by a program, last, in a step's folder. */
  public static final String DONE = "_DONE";

  public Path checkpoints(int rank) {
    return root.resolve("checkpoints-" + rank);
  }

  public Path output(int rank) {
    return root.resolve("output-" + rank);
  }

  public Path restored(int rank) {
    return root.resolve("restored-" + rank);
  }

  /**
   * Where the {@code weft} module appends each rank's reports, and puts a file for each process
   * that it is in.
   */
  public Path reports() {
    return root.resolve("reports");
  }

  /** The rank's finished steps. */
  public TreeMap<Long, Path> steps(int rank) {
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
  public static void remove(Path folder) {
    FileUtils.deleteQuietly(folder.toFile());
  }
}
