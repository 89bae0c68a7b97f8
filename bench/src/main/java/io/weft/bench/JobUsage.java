package io.weft.bench;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import io.weft.it.rig.Job;
import io.weft.it.rig.Processes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The memory and the processor time of a job's processes, as Linux counts them. */
final class JobUsage {
  private static final double TICKS_PER_SECOND = 100;

  /**
   * Finding the processes is slow enough to disturb the job, so it is done only at every few looks.
   */
  private static final int LOOKS_PER_SEARCH = 4;

  private final Job job;
  private final Map<String, Double> secondsByTask = new HashMap<>();
  private final Map<String, Double> servingSecondsByTask = new HashMap<>();
  private List<ProcessHandle> processes = List.of();
  private long peakBytes;
  private int looks;

  JobUsage(Job job) {
    this.job = job;
  }

  /** What a process holds in RAM, or 0 if it has gone. */
  static long residentBytes(ProcessHandle process) {
    return read(Path.of("/proc/" + process.pid(), "status"))
        .lines()
        .filter(line -> line.startsWith("VmRSS"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
        .sum();
  }

  void look() {
    if (looks++ % LOOKS_PER_SEARCH == 0) {
      processes = job.processes();
    }
    peakBytes = Math.max(peakBytes, processes.stream().mapToLong(JobUsage::residentBytes).sum());
    for (ProcessHandle process : processes) {
      Processes.environment(process.pid()).stream()
          .filter(entry -> entry.startsWith("WEFT_TASK="))
          .forEach(
              entry ->
                  lookAt(
                      entry.substring("WEFT_TASK=".length()), Path.of("/proc/" + process.pid())));
    }
  }

  /** The most that the job's processes held together. */
  long peakMegabytes() {
    return peakBytes >> 20;
  }

  /** The processor time of all tasks of a role. */
  double seconds(String role) {
    return Maps.filterKeys(secondsByTask, task -> task.startsWith(role)).values().stream()
        .mapToDouble(Double::doubleValue)
        .sum();
  }

  /** The processor time of the threads on which the servers answer workers. */
  double servingSeconds() {
    return servingSecondsByTask.values().stream().mapToDouble(Double::doubleValue).sum();
  }

  private void lookAt(String task, Path process) {
    secondsByTask.merge(task, secondsIn(read(process.resolve("stat"))), Math::max);
    File[] threads =
        task.startsWith("server") ? process.resolve("task").toFile().listFiles() : null;
    for (File thread : threads == null ? new File[0] : threads) {
      String stat = read(thread.toPath().resolve("stat"));
      if (stat.contains("(control")) {
        servingSecondsByTask.merge(task, secondsIn(stat), Math::max);
      }
    }
  }

  /**
   * The user and system time in a {@code stat} file, which are its 12th and 13th fields after the
   * name.
   */
  private static double secondsIn(String stat) {
    return Splitter.on(' ')
            .omitEmptyStrings()
            .splitToStream(stat.substring(stat.lastIndexOf(')') + 1))
            .skip(11)
            .limit(2)
            .mapToLong(Long::parseLong)
            .sum()
        / TICKS_PER_SECOND;
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException gone) {
      return "";
    }
  }
}
