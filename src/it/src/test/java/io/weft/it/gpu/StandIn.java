package io.weft.it.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.rules.TemporaryFolder;

/**
 * The stand-in for the driver, which {@code src/test/stand-in/node.h} describes, and its log
 * folder.
 */
public final class StandIn extends TemporaryFolder {
  static final Path SOURCE = Build.HOME.resolve("src/it/src/test/stand-in");

  private static final Supplier<Path> LIBRARY_FOLDER = Suppliers.memoize(StandIn::compile);

  static String uuid(int node, int device) {
    return "GPU-%08x-5afe-4000-8000-%012x".formatted(node, device);
  }

  static int deviceOf(String uuid) {
    return Integer.parseInt(uuid.substring(uuid.lastIndexOf('-') + 1), 16);
  }

  /** With which a process finds the stand-in and its nvidia-smi, and writes in this log folder. */
  Map<String, String> environment() {
    return Map.of(
        "LD_LIBRARY_PATH", LIBRARY_FOLDER.get().toString(),
        "PATH", SOURCE + ":" + System.getenv("PATH"),
        "STAND_IN_LOGS", getRoot().toString());
  }

  /**
   * Gives each node its own four devices, by way of a {@code java} that sets the containers'
   * variables.
   *
   * @param script runs first in each worker's container. It may export more, and {@code $TURN}
   *     counts the nodes from 1, in the order in which the job's workers come to them
   */
  public Submission under(Submission submission, String script) throws IOException {
    Path home = newFolder().toPath();
    Path java = Files.createDirectories(home.resolve("bin")).resolve("java");
    Files.writeString(
        java,
        """
        #!/bin/sh
        export STAND_IN_NODE="$NM_PORT" STAND_IN_LOGS='%s' PATH="%s:$PATH"
        JCUDA=$LD_LIBRARY_PATH
        export LD_LIBRARY_PATH="$JCUDA:%s"
        case "$*" in *worker-*)
          echo "$NM_PORT" >>'%4$s/nodes'
          TURN=$(awk '!seen[$0]++' '%4$s/nodes' | grep -nx "$NM_PORT" | cut -d: -f1)
          %5$s
        esac
        exec '%6$s' "$@"
        """
            .formatted(getRoot(), SOURCE, LIBRARY_FOLDER.get(), home, script, Build.JAVA));
    assertThat(java.toFile().setExecutable(true)).isTrue();
    return submission.with("--java-home", home);
  }

  /** A file of the log folder; empty if there is none. */
  List<String> lines(String name) throws IOException {
    Path file = getRoot().toPath().resolve(name);
    return Files.exists(file) ? Files.readAllLines(file) : List.of();
  }

  @Override
  protected void after() {
    try {
      assertThat(lines("offences")).as("devices that were shared, and leaks").isEmpty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      super.after();
    }
  }

  private static Path compile() {
    Path folder = Build.HOME.resolve("src/it/target/stand-in");
    folder.toFile().mkdirs();
    List<Object> words =
        new ArrayList<>(
            Splitter.on(' ')
                .splitToList(
                    "g++ -std=c++17 -O2 -shared -fPIC -U_FORTIFY_SOURCE -Wall -Wextra -Werror"
                        + " -Wno-unknown-pragmas -Wl,-soname,libcuda.so.1 -o libcuda.so.1"));
    words.addAll(List.of("-I", Build.HOME.resolve("src/cuda"), SOURCE.resolve("libcuda.cpp")));
    try (Child child = new Child(folder, Map.of(), words)) {
      child.result().expect(0);
    }
    return folder;
  }
}
