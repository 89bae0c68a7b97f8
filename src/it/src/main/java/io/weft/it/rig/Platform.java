package io.weft.it.rig;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.util.VersionInfo;

/** A Java, and a folder with the jars of a Hadoop release. */
public record Platform(Path javaHome, Path hadoop) {
  public static final Platform BUILT =
      new Platform(
          Path.of(System.getProperty("java.home")),
          Build.HOME.resolve("local-cluster/target/hadoop"));

  /** With what {@code src/it/environments.sh} has installed, where the build has another. */
  public static Platform of(String hadoopVersion, int javaVersion) {
    Path javaHome =
        switch (javaVersion) {
          case 17 -> BUILT.javaHome;
          case 8 -> Build.installed("java-8");
          default -> Build.installed("java-" + javaVersion).resolve("lib/jvm");
        };
    return new Platform(
        javaHome,
        hadoopVersion.equals(VersionInfo.getVersion())
            ? BUILT.hadoop
            : Build.installed("hadoop-" + hadoopVersion));
  }

  /** An entry of a class path, with nothing of Weft's. */
  public String jars() {
    return hadoop + "/*";
  }

  /**
   * A command with Hadoop's jars after {@code classPath}. {@code rest} ends in a class and its
   * arguments.
   */
  public List<Object> command(Path scratch, String classPath, Object... rest) {
    List<Object> words =
        new ArrayList<>(
            List.of(
                javaHome.resolve("bin/java"),
                "-Xmx600m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                // Java 8 knows no modules.
                "-XX:+IgnoreUnrecognizedVMOptions",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + scratch,
                "-cp",
                classPath + ":" + jars()));
    words.addAll(List.of(rest));
    return words;
  }

  /**
   * Starts a command as {@code yarn jar} would, which leaves the JVM's compilers and collector
   * alone.
   */
  public Child yarnJar(
      Path folder, Path conf, Path jar, Map<String, String> environment, List<String> arguments) {
    List<Object> words =
        new ArrayList<>(
            List.of(
                javaHome.resolve("bin/java"),
                "-XX:-UsePerfData",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                conf + ":" + jars(),
                "org.apache.hadoop.util.RunJar",
                jar));
    words.addAll(arguments);
    return new Child(folder, environment, words);
  }

  public Child yarnJar(Path folder, Path conf, Path jar, List<String> arguments) {
    return yarnJar(folder, conf, jar, Map.of(), arguments);
  }
}
