package io.weft.client.follow;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ErrorMessages;
import io.weft.client.cli.ExitCode;
import io.weft.client.cli.Terminal;
import io.weft.client.yarn.YarnConnection;
import io.weft.core.HumanReadable;
import io.weft.core.control.Message;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationResourceUsageReport;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.jspecify.annotations.Nullable;

/** Shows a job's events and progress until it ends, and then its outcome. For one thread. */
public final class JobFollower {
  /** Long enough for a ResourceManager to restart. */
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  /** What a master that has its container gets to start in, however short the start timeout. */
  private static final Duration LAUNCH_TIME = Duration.ofMinutes(1);

  /** YARN's reason for a wait is not worth a line if the wait is shorter than this. */
  private static final Duration ORDINARY_WAIT = Duration.ofSeconds(5);

  /** While the master answers, YARN is asked only this seldom. */
  private static final int LOOKS_FOR_EACH_REPORT = 15;

  private final SubmittedJob application;
  private final Terminal terminal;
  private final Ticker ticker;
  private final Stopwatch withoutMaster;
  private List<String> opening = List.of();
  private @Nullable Duration startTimeout;
  private BooleanSupplier hungUp = () -> false;
  private long lastEvent;
  private String lastReason = "";

  public JobFollower(SubmittedJob application, Terminal terminal) {
    this(application, terminal, Ticker.systemTicker());
  }

  JobFollower(SubmittedJob application, Terminal terminal, Ticker ticker) {
    this.application = application;
    this.terminal = terminal;
    this.ticker = ticker;
    this.withoutMaster = Stopwatch.createStarted(ticker);
  }

  public static CommandException lostContact(ApplicationId id, Exception cause) {
    return new CommandException(
        ExitCode.CONTACT_LOST,
        "%s\n%s may still be running. Follow it with weft wait, or submit the same command again."
            .formatted(ErrorMessages.of(cause), id));
  }

  /** Leaves out the events up to this time. */
  JobFollower after(long eventTime) {
    lastEvent = eventTime;
    return this;
  }

  /** Says this after the tracking URL. */
  public JobFollower opening(List<String> lines) {
    opening = lines;
    return this;
  }

  /** For {@code submit}, also one that attaches. Any other command only watches. */
  public JobFollower endingItWithoutMasterAfter(Duration timeout) {
    startTimeout = timeout;
    return this;
  }

  /** Stops following, and leaves the job running, once this holds. */
  public JobFollower leavingOn(BooleanSupplier hangUp) {
    hungUp = hangUp;
    return this;
  }

  public JobState follow() {
    ApplicationReport report = report();
    terminal.announce(report);
    opening.forEach(terminal::say);
    // Read now, because the staging folder goes when the job ends.
    application.settings();
    Stopwatch unchanged = Stopwatch.createStarted(ticker);
    int answers = 0;
    while (!YarnConnection.hasEnded(report)) {
      boolean answered = false;
      if (report.getYarnApplicationState() == YarnApplicationState.RUNNING) {
        withoutMaster.reset().start();
        answered = showProgress(report);
      } else if (startTimeout != null && hasWaitedTooLong(report, startTimeout)) {
        return giveUp(report);
      } else {
        showWait(report);
      }
      if (answered != (answers > 0)) {
        unchanged.reset().start();
      }
      answers = answered ? answers + 1 : 0;
      pause(unchanged.elapsed());
      if (answers % LOOKS_FOR_EACH_REPORT == 0) {
        report = report();
      }
    }
    return finish(FinalReport.of(application, report, terminal));
  }

  private void pause(Duration unchanged) {
    application.pause(unchanged);
    if (hungUp.getAsBoolean()) {
      throw new CommandException(
          ExitCode.CONTACT_LOST,
          "The terminal has hung up, and %s runs on. Follow it again with weft wait %1$s, or submit the same command again."
              .formatted(application.id()));
    }
  }

  private ApplicationReport report() {
    Stopwatch silence = Stopwatch.createStarted(ticker);
    for (boolean first = true; ; first = false) {
      try {
        ApplicationReport report = application.report();
        if (!first) {
          withoutMaster.reset().start();
        }
        return report;
      } catch (CommandException e) {
        // A ResourceManager that restarts without recovery has forgotten the job.
        if (!e.isLostContact() || silence.elapsed().compareTo(PATIENCE) >= 0) {
          throw lostContact(application.id(), e);
        }
        if (first) {
          terminal.say(
              "The ResourceManager does not answer. Trying for "
                  + HumanReadable.time(PATIENCE)
                  + ".");
        }
        pause(silence.elapsed());
      }
    }
  }

  /** Returns whether the master answered. */
  private boolean showProgress(ApplicationReport report) {
    Optional<Message.StatusReply> reply = application.askStatus(report, lastEvent);
    if (reply.isPresent()) {
      show(reply.get().events());
      terminal.progress(reply.get().status().progress(), StatusText.line(reply.get().status()));
    } else {
      terminal.progress(report.getProgress(), StatusText.withoutMaster(application, report));
    }
    return reply.isPresent();
  }

  private void showWait(ApplicationReport report) {
    String reason = StatusText.withoutMaster(application, report);
    if (!reason.equals(lastReason) && withoutMaster.elapsed().compareTo(ORDINARY_WAIT) >= 0) {
      lastReason = reason;
      terminal.say(reason);
    }
    terminal.progress(report.getProgress(), "Waiting for YARN to start the master");
  }

  private void show(List<JobEvent> events) {
    for (JobEvent event : events) {
      if (event.time() > lastEvent) {
        lastEvent = event.time();
        if (event.type() == JobEvent.Type.THREADS) {
          event.message().lines().findFirst().ifPresent(terminal::say);
        } else if (event.type() != JobEvent.Type.END) {
          terminal.say(event.message());
        }
      }
    }
  }

  private boolean hasWaitedTooLong(ApplicationReport report, Duration startTimeout) {
    Duration waited = withoutMaster.elapsed();
    ApplicationResourceUsageReport usage = report.getApplicationResourceUsageReport();
    boolean launching = usage != null && usage.getNumUsedContainers() > 0;
    return waited.compareTo(startTimeout) >= 0
        && (!launching || waited.compareTo(LAUNCH_TIME) >= 0);
  }

  private JobState giveUp(ApplicationReport waiting) {
    String why =
        "YARN did not start the job's master in %s, in queue %s. Raise --start-timeout or choose another --queue. YARN's reason: %s"
            .formatted(
                HumanReadable.time(withoutMaster.elapsed()),
                waiting.getQueue(),
                StatusText.reason(waiting));
    application.kill(why);
    Summary failed = Summary.bare(application.id().toString(), JobState.FAILED, why);
    return finish(FinalReport.of(application, report(), failed, terminal));
  }

  private JobState finish(FinalReport found) {
    FinalReport outcome = found.settle(application, terminal);
    show(outcome.events());
    FinalReport.show(outcome.summary(), outcome.output(), terminal);
    return outcome.summary().state();
  }
}
