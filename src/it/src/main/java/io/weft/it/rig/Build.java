package io.weft.it.rig;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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

  /** The command for one of Hadoop's daemons. {@code rest} ends in a class and its arguments. */
  public static List<Object> daemon(Path scratch, String confPath, String... rest) {
    List<Object> words =
        new ArrayList<>(
            List.of(
                JAVA,
                "-Xmx400m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + scratch,
                "-cp",
                confPath + ":" + HADOOP_JARS));
    words.addAll(List.of(rest));
    return words;
  }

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
