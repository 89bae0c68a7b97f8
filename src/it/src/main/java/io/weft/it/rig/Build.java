package io.weft.it.rig;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** Where the build has put things. */
public final class Build {
  public static final Path HOME =
      Path.of(Objects.requireNonNull(System.getProperty("weft.home"), "weft.home is not set"));
  public static final Path SCRIPT = HOME.resolve("bin/weft");
  public static final Path WEFT_JAR = HOME.resolve("dist/target/weft.jar");
  public static final Path TRAINERS_JAR = HOME.resolve("src/it/target/weft-it.jar");

  /** A class path entry with Hadoop's own jars, and nothing of Weft's. */
  public static final Path HADOOP_JARS = HOME.resolve("local-cluster/target/hadoop/*");

  public static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  private Build() {}

  /** Something that {@code src/it/environments.sh} has installed. */
  public static Path installed(String name) {
    Path folder =
        Path.of(
            Objects.requireNonNullElse(
                System.getenv("WEFT_ENVIRONMENTS"),
                System.getProperty("user.home") + "/.cache/weft-environments"));
    if (!Files.exists(folder.resolve(name))) {
      throw new IllegalStateException(
          "%s lacks %s. Run src/it/environments.sh %1$s.".formatted(folder, name));
    }
    return folder.resolve(name);
  }
}
