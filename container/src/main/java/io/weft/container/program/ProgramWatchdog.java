package io.weft.container.program;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Stopwatch;
import com.google.gson.JsonParseException;
import io.weft.container.host.LogFile;
import io.weft.core.HumanReadable;
import io.weft.core.Json;
import io.weft.core.control.Failure;
import io.weft.core.control.ProgramMetrics;
import io.weft.core.control.Role;
import io.weft.core.control.SilenceLimit;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.training.TrainingMethod;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Holds a running program to its deadlines. On the agent's thread. */
final class ProgramWatchdog {
  /** Looking at processes means reading much of /proc. */
  private static final Duration LOOK_EVERY = Duration.ofSeconds(1);

  /** A process that only polls uses less than this part of a core. */
  private static final double IDLE_SHARE = 0.05;

  private final Processes processes;
  private final ProgramHome home;
  private final boolean reportedBefore;
  private final Stopwatch sinceStart = Stopwatch.createStarted();
  private final Path reportFile;
  private final Settings settings;
  private final Stopwatch sinceLook = Stopwatch.createStarted();

  /** Runs from the first report on. */
  private final Stopwatch sinceReport = Stopwatch.createUnstarted();

  private final Stopwatch sinceWork = Stopwatch.createStarted();
  private final Stopwatch sinceThawed = Stopwatch.createStarted();
  private String report = "";
  private long written;
  private Duration cpu = Duration.ZERO;

  ProgramWatchdog(Processes processes, RunFolder folder, Settings settings, ProgramHome home) {
    this.home = home;
    this.reportedBefore = Files.exists(home.reportedMark());
    this.processes = processes;
    this.reportFile = folder.reports().resolve("latest");
    this.settings = settings;
  }

  /** What the program has reported, if that is new. */
  Optional<ProgramMetrics> takeReport() {
    try {
      String text = Files.exists(reportFile) ? Files.readString(reportFile) : report;
      if (text.equals(report)) {
        return Optional.empty();
      }
      if (report.isEmpty()) {
        Files.write(home.reportedMark(), new byte[0]);
      }
      report = text;
      sinceReport.reset().start();
      sinceWork.reset().start();
      return Optional.of(Json.read(text, ProgramMetrics.class));
    } catch (IOException | JsonParseException e) {
      return Optional.empty();
    }
  }

  /** Why the program should be given up, if it should. */
  Optional<Failure> overdue(boolean peersEnded) {
    if (sinceLook.elapsed().compareTo(LOOK_EVERY) < 0) {
      return Optional.empty();
    }
    look(peersEnded);
    SilenceLimit frozen = SilenceLimit.of(Role.WORKER, TrainingMethod.PROGRAM, settings);
    Duration idle = settings.get(Options.PROGRESS_TIMEOUT);
    if (sinceThawed.elapsed().compareTo(frozen.time()) >= 0) {
      return failure(
          Failure.Kind.CRASH, "was frozen for %s (" + frozen.flag() + ")", frozen.time());
    }
    if (peersEnded && sinceWork.elapsed().compareTo(idle) >= 0) {
      return failure(
          Failure.Kind.FATAL,
          "was stopped, having shown no work for %s after its peers ended (--progress-timeout)",
          idle);
    }
    Duration toStart = idle.plus(settings.get(Options.START_TIMEOUT));
    if (reportedBefore && report.isEmpty() && sinceStart.elapsed().compareTo(toStart) >= 0) {
      return failure(
          Failure.Kind.CRASH,
          "reported nothing for %s after its restart (--start-timeout)",
          toStart);
    }
    return sinceReport.elapsed().compareTo(idle) >= 0
        ? failure(Failure.Kind.CRASH, "reported no progress for %s (--progress-timeout)", idle)
        : Optional.empty();
  }

  private void look(boolean peersEnded) {
    List<ProcessHandle> tree = processes.tree();
    if (tree.stream().noneMatch(ProgramWatchdog::isStopped)) {
      sinceThawed.reset().start();
    }
    long nowWritten = LogFile.stdout().fromNow().start() + LogFile.stderr().fromNow().start();
    Duration nowCpu =
        tree.stream()
            .flatMap(process -> process.info().totalCpuDuration().stream())
            .reduce(Duration.ZERO, Duration::plus);
    // A rank that waits in a collective call for peers that have gone may spin, so there it counts
    // for nothing.
    boolean computes =
        !settings.get(Options.FRAMEWORK).isCollective()
            && nowCpu.minus(cpu).abs().toNanos() > IDLE_SHARE * sinceLook.elapsed().toNanos();
    if (!peersEnded || nowWritten != written || computes) {
      sinceWork.reset().start();
    }
    written = nowWritten;
    cpu = nowCpu;
    sinceLook.reset().start();
  }

  private static boolean isStopped(ProcessHandle process) {
    try {
      return Files.readString(Path.of("/proc/" + process.pid() + "/status"), ISO_8859_1)
          .contains("\nState:\tT");
    } catch (IOException gone) {
      return false;
    }
  }

  private static Optional<Failure> failure(Failure.Kind kind, String cause, Duration limit) {
    return Optional.of(new Failure(kind, cause.formatted(HumanReadable.time(limit)), ""));
  }
}
