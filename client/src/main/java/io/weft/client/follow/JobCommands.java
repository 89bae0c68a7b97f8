package io.weft.client.follow;

import com.google.common.base.Stopwatch;
import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import io.weft.client.cli.Arguments;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ExitCode;
import io.weft.client.cli.Terminal;
import io.weft.client.folders.OutputFolder;
import io.weft.client.yarn.YarnConnection;
import io.weft.client.yarn.YarnFailureSummary;
import io.weft.core.HumanReadable;
import io.weft.core.Json;
import io.weft.core.control.Message;
import io.weft.core.control.Message.Inspect.Subject;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.jspecify.annotations.Nullable;

/** The commands that take an application id. For one thread. */
public record JobCommands(SubmittedJob job, Terminal terminal) {
  /** How long a command waits for a master that is starting, or being replaced. */
  private static final Duration MASTER_WAIT = Duration.ofMinutes(1);

  private static final Duration ANSWER_DEADLINE = Duration.ofSeconds(30);

  public ExitCode run(Arguments arguments) throws IOException {
    return switch (arguments.command()) {
      case STATUS -> status(arguments.has(Arguments.JSON));
      case WAIT -> await();
      case KILL -> kill();
      case STOP -> stop();
      case SCALE -> scale(Ints.tryParse(arguments.value(Arguments.WORKERS).orElse("")));
      case LOGS -> inspect(Subject.LOGS, arguments.value(Arguments.TASK));
      case THREADS -> inspect(Subject.THREADS, arguments.value(Arguments.TASK));
      default -> throw new IllegalArgumentException(arguments.command() + " takes no id");
    };
  }

  private ExitCode status(boolean json) throws IOException {
    ApplicationReport report = job.report();
    JobStatus status =
        job.askStatus(report, Long.MAX_VALUE).map(Message.StatusReply::status).orElse(null);
    if (status == null) {
      // The master may be silent because the job has just ended.
      report = job.report();
      status = YarnConnection.hasEnded(report) ? lastStatus(report) : statusWithoutMaster(report);
    }
    status = status.withTrackingUrl(Strings.nullToEmpty(report.getTrackingUrl()));
    terminal.result(json ? Json.pretty(status) : StatusText.page(status));
    return ExitCode.SUCCEEDED;
  }

  private JobStatus lastStatus(ApplicationReport report) {
    FinalReport outcome = FinalReport.read(job, report, YarnFailureSummary.of(report), terminal);
    Summary summary = outcome.summary();
    return outcome
        .lastStatus()
        .filter(last -> last.state() == summary.state())
        .orElse(JobStatus.bare(summary.application(), summary.state(), "", summary.diagnostics()));
  }

  private JobStatus statusWithoutMaster(ApplicationReport report) throws IOException {
    JobState state;
    if (report.getYarnApplicationState() == YarnApplicationState.RUNNING) {
      state = job.lacksSecret() ? JobState.RUNNING : JobState.RECOVERING;
    } else {
      ApplicationAttemptId attempt = report.getCurrentApplicationAttemptId();
      boolean replacing = attempt != null && attempt.getAttemptId() > 1;
      state = replacing ? JobState.RECOVERING : JobState.WAITING;
    }
    String doing = job.describeWithoutMaster(report);
    Optional<OutputFolder> output =
        state == JobState.WAITING ? Optional.empty() : job.openReportsSoFar(report);
    Optional<JobStatus> last = output.isPresent() ? output.get().lastStatus() : Optional.empty();
    return last.isEmpty()
        ? JobStatus.bare(job.id().toString(), state, "", doing)
        : last.get()
            .withoutMaster(
                state,
                "%s. These figures are %s old".formatted(doing, ageOf(output.orElseThrow())));
  }

  private static String ageOf(OutputFolder reports) {
    return HumanReadable.time(
        Duration.ofMillis(
            Math.max(0, System.currentTimeMillis() - reports.soFar().orElseThrow().time())));
  }

  private ExitCode await() {
    // An id that YARN does not know is refused here. Later, while the job is being followed, the
    // same answer counts as lost contact.
    try {
      job.report();
    } catch (CommandException e) {
      if (!e.isLostContact()) {
        throw e;
      }
    }
    return ExitCode.of(new JobFollower(job, terminal).watch(0));
  }

  private ExitCode kill() {
    boolean running = !YarnConnection.hasEnded(job.report());
    if (running) {
      job.kill("Ended by weft kill.");
    }
    ApplicationReport report = job.report();
    FinalReport outcome =
        FinalReport.cleanUpAndRead(job, report, YarnFailureSummary.of(report), terminal);
    terminal.say(job.id() + (running ? " " : " had already ended: ") + outcome.summary().state());
    return ExitCode.SUCCEEDED;
  }

  private ExitCode stop() {
    long lastEvent =
        job.askStatus(job.report(), 0).stream()
            .flatMap(reply -> reply.events().stream())
            .mapToLong(JobEvent::time)
            .max()
            .orElse(0);
    ask(new Message.Stop(), Message.Answer.class)
        .map(JobCommands::accepted)
        .ifPresent(terminal::say);
    JobState end = new JobFollower(job, terminal).watch(lastEvent);
    return end == JobState.STOPPED ? ExitCode.SUCCEEDED : ExitCode.of(end);
  }

  private ExitCode scale(@Nullable Integer workers) {
    if (workers == null || workers < 1) {
      throw CommandException.refused("scale needs --workers N, a whole number from 1.");
    }
    terminal.say(accepted(askRunning(new Message.Scale(workers))));
    return ExitCode.SUCCEEDED;
  }

  /** Returns false unless the job runs, its master does not answer, and it has saved those logs. */
  private boolean printSavedLogs(Optional<String> task) throws IOException {
    ApplicationReport report = job.report();
    Optional<OutputFolder> output =
        YarnConnection.hasEnded(report)
                || job.askStatus(report, Long.MAX_VALUE).isPresent()
                || job.lacksSecret()
            ? Optional.empty()
            : job.openReportsSoFar(report);
    if (output.isEmpty()
        || !new EndedJobLogs(job.conf(), report, terminal)
            .printSaved(output.get().lastLogs(), task)) {
      return false;
    }
    terminal.say(
        "The master does not answer. These ends of the logs are %s old."
            .formatted(ageOf(output.get())));
    return true;
  }

  private ExitCode inspect(Subject subject, Optional<String> task) throws IOException {
    if (subject == Subject.LOGS && printSavedLogs(task)) {
      return ExitCode.SUCCEEDED;
    }
    Optional<Message.StatusReply> reply =
        ask(new Message.StatusQuery(Long.MAX_VALUE), Message.StatusReply.class);
    if (reply.isEmpty()) {
      if (subject != Subject.LOGS) {
        throw ended();
      }
      ApplicationReport report = job.report();
      Optional<OutputFolder> output = job.openOutput(report);
      return new EndedJobLogs(job.conf(), report, terminal)
          .print(lastStatus(report), output.isPresent() ? output.get().lastLogs() : Map.of(), task);
    }
    if (task.isPresent()) {
      terminal.result(accepted(askRunning(Message.Inspect.of(task.get(), subject))));
      return ExitCode.SUCCEEDED;
    }
    for (JobStatus.TaskStatus each : reply.get().status().tasks()) {
      String text = askRunning(Message.Inspect.of(each.name(), subject)).text();
      terminal.result(EndedJobLogs.withHeading(each.name(), text));
    }
    return ExitCode.SUCCEEDED;
  }

  private Message.Answer askRunning(Message question) {
    return ask(question, Message.Answer.class).orElseThrow(this::ended);
  }

  /**
   * Asks until a master answers, so a question must be safe to repeat. Empty if the job has ended.
   */
  private <T extends Message> Optional<T> ask(Message question, Class<T> answerType) {
    Stopwatch waited = Stopwatch.createStarted();
    ApplicationReport report = job.report();
    while (!YarnConnection.hasEnded(report)) {
      if (job.lacksSecret() && waited.elapsed().toSeconds() >= 3) {
        // The refusal waits a little, because a master removes the secret just before its job ends.
        throw CommandException.refused(job.describeWithoutMaster(report));
      }
      if (waited.elapsed().compareTo(MASTER_WAIT) >= 0) {
        throw new CommandException(
            ExitCode.CONTACT_LOST,
            "%s has had no master to ask for %s. Try again, or end it with weft kill. %s"
                .formatted(
                    job.id(), HumanReadable.time(MASTER_WAIT), job.describeWithoutMaster(report)));
      }
      Optional<T> answer = job.ask(report, question, answerType, ANSWER_DEADLINE);
      if (answer.isPresent()) {
        return answer;
      }
      job.pause(waited.elapsed());
      report = job.report();
    }
    return Optional.empty();
  }

  private static String accepted(Message.Answer answer) {
    if (!answer.ok()) {
      throw CommandException.refused(answer.text());
    }
    return answer.text();
  }

  private CommandException ended() {
    return CommandException.refused("%s has ended. See weft status %1$s.".formatted(job.id()));
  }
}
