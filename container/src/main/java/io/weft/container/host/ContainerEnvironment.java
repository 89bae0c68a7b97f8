package io.weft.container.host;

import com.google.common.base.Joiner;
import io.weft.core.job.MemoryBudget;
import io.weft.core.net.Hosts;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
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
    // From Java 24 on, these would warn on standard error, where a task's last words are looked
    // for.
    command.add("--enable-native-access=ALL-UNNAMED");
    if (Runtime.version().feature() >= 24) {
      command.add("--sun-misc-unsafe-memory-access=allow");
    }
    return command;
  }

  /** The same for a JVM that has little to do. */
  public static List<String> smallJava() {
    List<String> command = java(MemoryBudget.AGENT);
    command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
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

  /** Sends a signal, such as {@code QUIT}, to those of the processes that are still there. */
  public static CompletableFuture<Process> signal(String name, List<Long> pids) throws IOException {
    return new ProcessBuilder("sh", "-c", "kill -s " + name + " " + Joiner.on(' ').join(pids))
        .redirectError(ProcessBuilder.Redirect.DISCARD)
        .start()
        .onExit();
  }

  private static String variable(String name) {
    return Objects.requireNonNull(System.getenv(name), name + " is not set");
  }
}
