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
    return awaitReady(folder, launch(folder, Map.of(), options));
  }

  /** Returns at once. */
  public static Child launch(Path folder, Map<String, String> environment, List<String> options) {
    List<Object> words = new ArrayList<>(List.of(Build.SCRIPT, "cluster", "--dir", folder));
    words.addAll(options);
    return new Child(folder, environment, words);
  }

  public static MiniCluster awaitReady(Path folder, Child process) {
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
