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
  public static final Path RUNTIME_JAR = HOME.resolve("dist/target/lib/weft-runtime.jar");
  public static final Path TRAINERS_JAR = HOME.resolve("src/it/target/weft-it.jar");

  public static final Path CLUSTER_JAR =
      HOME.resolve("local-cluster/target/weft-local-cluster.jar");
  public static final Path FIXTURES = HOME.resolve("src/fixtures");

  public static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  /** Where {@code src/it/environments.sh} has installed things. */
  public static final Path ENVIRONMENTS =
      Path.of(
          Objects.requireNonNullElse(
              System.getenv("WEFT_ENVIRONMENTS"),
              System.getProperty("user.home") + "/.cache/weft-environments"));

  private Build() {}

  /**
   * A folder for a cluster. It is not removed, so that its logs can be read after a failure. It is
   * in {@code target}, unless YARN's scripts would break on that path.
   */
  public static Path clusterFolder(String name) {
    Path target = HOME.resolve("src/it/target");
    return target.toString().matches("[\\w/.@+-]+")
        ? target.resolve(name)
        : Path.of(
            System.getProperty("java.io.tmpdir"),
            "weft-it-" + Integer.toHexString(target.hashCode()),
            name);
  }

  /** Something that {@code src/it/environments.sh} has installed. */
  public static Path installed(String name) {
    return installed(name, "");
  }

  /** The Python environment with Hugging Face's Transformers and Lightning. */
  public static Path trainers() {
    return installed("trainers", " --trainers");
  }

  /** The Python environment with Spark and scikit-learn. */
  public static Path peers() {
    return installed("peers", " --peers");
  }

  /** The {@code weft.jar} of an earlier release, which {@code src/it/environments.sh} has built. */
  public static Path releaseJar(String version) {
    return installed("weft-" + version + "/weft.jar", " --releases");
  }

  private static Path installed(String name, String option) {
    if (!Files.exists(ENVIRONMENTS.resolve(name))) {
      throw new IllegalStateException(
          "%s lacks %s. Run src/it/environments.sh %1$s%s.".formatted(ENVIRONMENTS, name, option));
    }
    return ENVIRONMENTS.resolve(name);
  }
}
