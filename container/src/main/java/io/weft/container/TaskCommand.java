package io.weft.container;

import io.weft.core.control.Role;
import io.weft.core.control.Work;
import io.weft.core.job.ContainerShape;
import io.weft.core.job.JobSpec;
import io.weft.core.job.MemoryBudget;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The command line and the environment of a container's task. */
final class TaskCommand {
  private static final String MARK_VARIABLE = "WEFT_CONTAINER";

  /** Above this heap a full collection by one thread could outlast the heartbeat timeout. */
  private static final int LARGEST_SERIAL_HEAP_MEGABYTES = 2048;

  private final String task;
  private final JobSpec job;
  private final Settings settings;
  private final ContainerShape shape;

  TaskCommand(String task, JobSpec job) {
    this.task = task;
    this.job = job;
    this.settings = job.settings();
    this.shape = ContainerShape.of(Role.of(task), settings);
  }

  String task() {
    return task;
  }

  ContainerShape shape() {
    return shape;
  }

  static String container() {
    return variable("CONTAINER_ID");
  }

  /** Where YARN collects this container's logs from. */
  static Path logFolder() {
    return Path.of(variable("LOG_DIRS").split(",", 2)[0]);
  }

  static String variable(String name) {
    return Objects.requireNonNull(System.getenv(name), name + " is not set");
  }

  /** The environment entry that one incarnation and all its descendants carry. */
  String mark(long incarnation) {
    return MARK_VARIABLE + "=" + markValue(incarnation);
  }

  private static String markValue(long incarnation) {
    return container() + "/" + incarnation;
  }

  /** A small JVM with Weft's classes, as for the GPU probe. */
  List<String> smallJava() {
    List<String> command = java(MemoryBudget.AGENT);
    command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    return command;
  }

  ProcessBuilder forIncarnation(long incarnation, int agentPort, String visibleGpus) {
    MemoryBudget whole = MemoryBudget.ofTask(shape.megabytes());
    // Trees and the rows that they grow on, and a mapped model, lie outside the heap.
    boolean outside =
        job.recipe().work() == Work.BOOSTING || job.recipe().work() == Work.PREDICTION;
    MemoryBudget memory = outside ? whole.leavingRoom() : whole;
    List<String> command = java(memory);
    command.add(
        memory.heap() > LARGEST_SERIAL_HEAP_MEGABYTES ? "-XX:+UseG1GC" : "-XX:+UseSerialGC");
    command.add("-XX:ActiveProcessorCount=" + shape.cores());
    command.add("-Dorg.bytedeco.javacpp.cachedir=" + Path.of("tmp", "javacpp").toAbsolutePath());
    command.add("-XX:ErrorFile=" + logFolder().resolve("hs_err_%p.log"));
    command.addAll(
        List.of(
            Task.class.getName(), task, Long.toString(incarnation), Integer.toString(agentPort)));

    ProcessBuilder builder = new ProcessBuilder(command);
    Map<String, String> environment = builder.environment();
    // Otherwise it starts a thread for each of the node's cores. A model asks for its own share.
    environment.put("OPENBLAS_NUM_THREADS", "1");
    environment.putAll(settings.pairs(Options.ENV));
    // What the user sets adds to what Weft needs, and cannot take it away.
    extend(environment, "CLASSPATH", job.classPath());
    extend(environment, "LD_LIBRARY_PATH", List.of());
    environment.put("CUDA_VISIBLE_DEVICES", visibleGpus);
    environment.put("WEFT_TASK", task);
    environment.put(MARK_VARIABLE, markValue(incarnation));
    return builder;
  }

  private void extend(Map<String, String> environment, String name, List<String> more) {
    List<String> entries = new ArrayList<>(List.of(System.getenv().getOrDefault(name, "")));
    entries.addAll(more);
    entries.add(settings.pairs(Options.ENV).getOrDefault(name, ""));
    entries.removeIf(String::isEmpty);
    environment.put(name, String.join(File.pathSeparator, entries));
  }

  private static List<String> java(MemoryBudget memory) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(memory.jvmOptions());
    command.add("-Djava.io.tmpdir=" + Path.of("tmp").toAbsolutePath());
    return command;
  }
}
