package io.weft.container.host;

import io.weft.core.job.JobSpec;
import io.weft.core.job.MemoryBudget;
import io.weft.core.jvm.CompilerOptions;
import io.weft.core.net.Hosts;
import io.weft.core.settings.Options;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** This container, as YARN describes it. */
public final class ContainerEnvironment {
  /** Marks a task's process and all its descendants, for the {@link ProcessReaper}. */
  public static final String MARK_VARIABLE = "WEFT_CONTAINER";

  private ContainerEnvironment() {}

  public static String container() {
    return variable("CONTAINER_ID");
  }

  /** The name by which other nodes reach this one. */
  public static String name() {
    return Hosts.ownName();
  }

  /** The NodeManager's {@code host:port}, if it serves its web pages. */
  public static Optional<String> webAddress() {
    return Optional.of(variable("NM_HTTP_PORT"))
        .filter(port -> !port.equals("0"))
        .map(port -> name() + ":" + port);
  }

  /** Where YARN collects this container's logs from. */
  public static Path logFolder() {
    return Path.of(variable("LOG_DIRS").split(",", 2)[0]);
  }

  /** The mark's value for one start of a task. */
  public static String mark(long start) {
    return container() + "/" + start;
  }

  /** The start of a command for a JVM like this one, with the same class path. */
  public static List<String> java(MemoryBudget memory) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(memory.jvmOptions());
    command.add("-Djava.io.tmpdir=" + Path.of("tmp").toAbsolutePath());
    // From Java 24 on, these would warn on standard error, whose end is quoted when a task fails.
    command.add("--enable-native-access=ALL-UNNAMED");
    if (Runtime.version().feature() >= 24) {
      command.add("--sun-misc-unsafe-memory-access=allow");
    }
    return command;
  }

  /** The same for a JVM that has little to do. */
  public static List<String> smallJava() {
    List<String> command = java(MemoryBudget.AGENT);
    command.add("-XX:+UseSerialGC");
    command.addAll(CompilerOptions.quickCompilerAlone());
    return command;
  }

  /** A search path: the container's own, then {@code more}, then what the user has set. */
  public static String searchPath(String name, List<String> more, Map<String, String> users) {
    return Stream.of(
            Stream.of(System.getenv().getOrDefault(name, "")),
            more.stream(),
            Stream.of(users.getOrDefault(name, "")))
        .flatMap(entries -> entries)
        .filter(entry -> !entry.isEmpty())
        .collect(Collectors.joining(File.pathSeparator));
  }

  /**
   * What follows the container's class path in a task's: the job's jars, and what the user has set.
   */
  public static List<String> usersClassPath(JobSpec job) {
    List<String> entries = new ArrayList<>(job.classPath());
    Optional.ofNullable(job.settings().pairs(Options.ENV).get("CLASSPATH"))
        .filter(set -> !set.isEmpty())
        .ifPresent(entries::add);
    return entries;
  }

  /**
   * The variables that every process of one start of a task must have. What the user sets adds to
   * the search paths, and cannot take away what Weft needs.
   */
  public static Map<String, String> variablesOfAnyTask(JobSpec job, List<String> gpus, long start) {
    Map<String, String> users = job.settings().pairs(Options.ENV);
    return Map.ofEntries(
        Map.entry("CLASSPATH", searchPath("CLASSPATH", job.classPath(), users)),
        Map.entry("LD_LIBRARY_PATH", searchPath("LD_LIBRARY_PATH", List.of(), users)),
        Map.entry("CUDA_VISIBLE_DEVICES", String.join(",", gpus)),
        Map.entry(MARK_VARIABLE, mark(start)));
  }

  private static String variable(String name) {
    return Objects.requireNonNull(System.getenv(name), name + " is not set");
  }
}
