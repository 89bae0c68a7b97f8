package io.weft.container.agent;

import io.weft.core.HumanReadable;
import io.weft.core.control.Failure;
import io.weft.core.control.SilenceLimit;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.time.Duration;
import java.util.Optional;

/**
 * Decides when a running program hangs. A program that says nothing may well be at work, so it is
 * given up only if it is frozen, if it has called {@code weft.report} and does so no more, or if it
 * shows no work after its peers have ended. One watchdog serves all the runs of a container, since
 * a program that reported in one run is expected to report in the next. On the agent's thread.
 */
final class ProgramWatchdog {
  /** Looking at processes means reading much of /proc. */
  private static final Duration LOOK_EVERY = Duration.ofSeconds(1);

  /** A process that only polls uses less than this part of a core. */
  private static final double IDLE_SHARE = 0.05;

  private final AgentHost host;
  private final Settings settings;
  private boolean hasEverReported;

  // These are about the present run.
  private boolean hasReported;
  private RunProcesses.Activity activity = RunProcesses.Activity.NONE;
  private long lookedAt;
  private long reportedOrStartedAt;
  private long workedAt;
  private long unfrozenAt;

  ProgramWatchdog(AgentHost host) {
    this.host = host;
    this.settings = host.settings();
  }

  void onStarted() {
    hasReported = false;
    activity = RunProcesses.Activity.NONE;
    lookedAt = host.now();
    reportedOrStartedAt = lookedAt;
    workedAt = lookedAt;
    unfrozenAt = lookedAt;
  }

  void onReported() {
    hasReported = true;
    hasEverReported = true;
    reportedOrStartedAt = host.now();
    workedAt = reportedOrStartedAt;
  }

  /** Why the program should be given up, if it should. */
  Optional<Failure> overdue(RunProcesses processes, boolean peersEnded) {
    if (!host.hasPassed(LOOK_EVERY, lookedAt)) {
      return Optional.empty();
    }
    look(processes.activity(), peersEnded);
    SilenceLimit frozen = SilenceLimit.of(settings, true);
    Duration idle = settings.get(Options.PROGRESS_TIMEOUT);
    if (host.hasPassed(frozen.time(), unfrozenAt)) {
      return failure(
          Failure.Kind.CRASH, "was frozen for %s (" + frozen.flag() + ")", frozen.time());
    }
    if (peersEnded && host.hasPassed(idle, workedAt)) {
      return failure(
          Failure.Kind.FATAL,
          "was stopped, having shown no work for %s after its peers ended (--progress-timeout)",
          idle);
    }
    Duration limit = hasReported ? idle : idle.plus(settings.get(Options.START_TIMEOUT));
    if (!hasEverReported || !host.hasPassed(limit, reportedOrStartedAt)) {
      return Optional.empty();
    }
    return failure(
        Failure.Kind.CRASH,
        hasReported
            ? "reported no progress for %s (--progress-timeout)"
            : "reported nothing for %s after its restart (--start-timeout)",
        limit);
  }

  private void look(RunProcesses.Activity seen, boolean peersEnded) {
    long now = host.now();
    // A rank that waits in a collective call for peers that have gone may spin, so there the use
    // of a processor is no sign of work.
    boolean computes =
        !settings.get(Options.FRAMEWORK).isCollective()
            && seen.cpu().minus(activity.cpu()).abs().toMillis() > IDLE_SHARE * (now - lookedAt);
    if (!peersEnded || seen.written() != activity.written() || computes) {
      workedAt = now;
    }
    if (!seen.frozen()) {
      unfrozenAt = now;
    }
    activity = seen;
    lookedAt = now;
  }

  private static Optional<Failure> failure(Failure.Kind kind, String cause, Duration limit) {
    return Optional.of(new Failure(kind, cause.formatted(HumanReadable.time(limit)), ""));
  }
}
