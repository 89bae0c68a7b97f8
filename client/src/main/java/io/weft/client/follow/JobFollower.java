package io.weft.client.follow;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ErrorMessages;
import io.weft.client.cli.ExitCode;
import io.weft.client.cli.Terminal;
import io.weft.client.yarn.YarnConnection;
import io.weft.client.yarn.YarnFailureSummary;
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

/**
 * Shows a job's events and progress until it ends, and then how it did. For one thread.
 *
 * <p>It asks the master while there is one that answers, and YARN otherwise. A master that is
 * replaced and a ResourceManager that restarts are waited for, and no event is shown twice. Only
 * the follower of {@code submit} ever ends the job, and only if YARN does not start a master in
 * time.
 */
public final class JobFollower {
  /** Long enough for a ResourceManager to restart. */
  private static final Duration YARN_OUTAGE_LIMIT = Duration.ofMinutes(5);

  /** A master that has its container gets this long to start, however short the start timeout. */
  private static final Duration LAUNCH_TIME = Duration.ofMinutes(1);

  /** YARN's reason for a wait is not worth a line if the wait is shorter than this. */
  private static final Duration ORDINARY_WAIT = Duration.ofSeconds(5);

  /**
   * While the master answers, YARN is asked for its report only after every so many of those
   * answers.
   */
  private static final int ANSWERS_PER_REPORT = 15;

  private final SubmittedJob job;
  private final Terminal terminal;
  private final Ticker ticker;
  private final Stopwatch withoutMaster;

  private @Nullable Duration startTimeout;
  private BooleanSupplier hungUp = () -> false;
  private long lastEvent;

  /** As a master last gave it. YARN's own figure starts at 0 for each new master. */
  private double progress;

  private String lastReason = "";

  public JobFollower(SubmittedJob job, Terminal terminal) {
    this(job, terminal, Ticker.systemTicker());
  }

  JobFollower(SubmittedJob job, Terminal terminal, Ticker ticker) {
    this.job = job;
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

  /**
   * Follows the job without ever killing it, and shows only the events later than {@code
   * eventsAfter}.
   */
  JobState watch(long eventsAfter) {
    lastEvent = eventsAfter;
    return follow(List.of());
  }

  /**
   * Follows the job for {@code submit}, whether that started the job or attached to it.
   *
   * @param notes printed after the tracking URL
   * @param startTimeout the job is killed once it has been without a master for this long
   * @param hungUp whether the terminal has hung up. If so the job is left running, and the command
   *     ends as if contact were lost
   */
  public JobState followAsSubmitter(
      List<String> notes, Duration startTimeout, BooleanSupplier hungUp) {
    this.startTimeout = startTimeout;
    this.hungUp = hungUp;
    return follow(notes);
  }

  private JobState follow(List<String> notes) {
    ApplicationReport report = report();
    terminal.announce(report);
    notes.forEach(terminal::say);
    // Read now, because the staging folder goes when the job ends.
    job.findOutput();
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
      boolean changed = answered != (answers > 0);
      if (changed) {
        unchanged.reset().start();
      }
      answers = answered ? answers + 1 : 0;
      // A master that has just fallen silent has most often ended the job, which YARN knows by now.
      if (answered || !changed) {
        pause(unchanged.elapsed());
      }
      if (answers % ANSWERS_PER_REPORT == 0) {
        report = report();
      }
    }
    return finish(report, YarnFailureSummary.of(report));
  }

  private void pause(Duration unchanged) {
    job.pause(unchanged);
    if (hungUp.getAsBoolean()) {
      throw new CommandException(
          ExitCode.CONTACT_LOST,
          "The terminal has hung up, and %s runs on. Follow it again with weft wait %1$s, or submit the same command again."
              .formatted(job.id()));
    }
  }

  private ApplicationReport report() {
    Stopwatch silence = Stopwatch.createStarted(ticker);
    for (boolean first = true; ; first = false) {
      try {
        ApplicationReport report = job.report();
        if (!first) {
          withoutMaster.reset().start();
        }
        return report;
      } catch (CommandException e) {
        // A refusal here means that the ResourceManager has forgotten the job, as after a restart
        // without recovery, so waiting would not help.
        if (!e.isLostContact() || silence.elapsed().compareTo(YARN_OUTAGE_LIMIT) >= 0) {
          throw lostContact(job.id(), e);
        }
        if (first) {
          String time = HumanReadable.time(YARN_OUTAGE_LIMIT);
          terminal.say("The ResourceManager does not answer. Trying for " + time + ".");
        }
        pause(silence.elapsed());
      }
    }
  }

  /** Returns whether the master answered. */
  private boolean showProgress(ApplicationReport report) {
    Optional<Message.StatusReply> reply = job.askStatus(report, lastEvent);
    if (reply.isPresent()) {
      show(reply.get().events());
      progress = reply.get().status().progress();
      terminal.progress(progress, StatusText.line(reply.get().status()));
    } else {
      terminal.progress(
          Math.max(progress, report.getProgress()), job.describeWithoutMaster(report));
    }
    return reply.isPresent();
  }

  private void showWait(ApplicationReport report) {
    String reason = job.describeWithoutMaster(report);
    if (!reason.equals(lastReason) && withoutMaster.elapsed().compareTo(ORDINARY_WAIT) >= 0) {
      lastReason = reason;
      terminal.say(reason);
    }
    terminal.progress(
        Math.max(progress, report.getProgress()), "Waiting for YARN to start the master");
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
    String waited = HumanReadable.time(withoutMaster.elapsed());
    String why =
        "YARN did not start the job's master in %s, in queue %s. Raise --start-timeout or choose another --queue. YARN's reason: %s"
            .formatted(waited, waiting.getQueue(), StatusText.reason(waiting));
    job.kill(why);
    return finish(report(), Summary.bare(job.id().toString(), JobState.FAILED, why));
  }

  private JobState finish(ApplicationReport report, Summary fallback) {
    FinalReport outcome = FinalReport.cleanUpAndRead(job, report, fallback, terminal);
    show(outcome.events());
    FinalReport.show(outcome.summary(), outcome.output(), terminal);
    return outcome.summary().state();
  }
}
