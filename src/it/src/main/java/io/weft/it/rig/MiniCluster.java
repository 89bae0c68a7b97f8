package io.weft.it.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A {@code weft cluster} process. */
public record MiniCluster(Child process, Cluster cluster) implements AutoCloseable {
  /** Returns once the cluster is ready. */
  public static MiniCluster start(Path folder, List<String> options) {
    List<Object> words = new ArrayList<>(List.of(Build.SCRIPT, "cluster", "--dir", folder));
    words.addAll(options);
    Child process = new Child(folder, Map.of(), words);
    Path conf = folder.resolve("conf");
    Waiting.await("the cluster").failFast(process::requireAlive).until(() -> Files.exists(conf));
    return new MiniCluster(process, new Cluster(conf));
  }

  @Override
  public void close() throws IOException {
    try (process) {
      cluster.close();
    }
  }
}
