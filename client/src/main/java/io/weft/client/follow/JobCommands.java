package io.weft.client.follow;

import com.google.common.base.Stopwatch;
import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import io.weft.client.cli.Arguments;
import io.weft.client.cli.Command;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ExitCode;
import io.weft.client.cli.Terminal;
import io.weft.client.folders.OutputFolder;
import io.weft.client.yarn.YarnConnection;
import io.weft.core.HumanReadable;
import io.weft.core.Json;
import io.weft.core.control.Message;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;

/** The commands that take an application id. For one thread. */
public final class JobCommands {
  /** How long a command waits for a master that is starting, or being replaced. */
  private static final Duration MASTER_WAIT = Duration.ofMinutes(1);

  private static final Duration ANSWER_DEADLINE = Duration.ofSeconds(30);

  private final SubmittedJob application;
  private final Terminal terminal;

  public JobCommands(SubmittedJob application, Terminal terminal) {
    this.application = application;
    this.terminal = terminal;
  }

  public ExitCode run(Command command, Arguments arguments) throws IOException {
    return switch (command) {
      case STATUS -> status(arguments.has(Arguments.JSON));
      case WAIT -> await();
      case KILL -> kill();
      case STOP -> stop();
      case SCALE -> scale(workers(arguments));
      case LOGS -> inspect(Message.Inspect.Subject.LOGS, arguments.value(Arguments.TASK));
      case THREADS -> inspect(Message.Inspect.Subject.THREADS, arguments.value(Arguments.TASK));
      case SUBMIT, PREDICT, CHECKPOINTS, GPU_CHECK ->
          throw new IllegalArgumentException(command + " takes no id");
    };
  }

  private ExitCode status(boolean json) {
    ApplicationReport report = application.report();
    Optional<Message.StatusReply> reply = application.askStatus(report, Long.MAX_VALUE);
    JobStatus status;
    if (reply.isPresent()) {
      status = reply.get().status();
    } else {
      // The master may be silent because the job has just ended.
      report = application.report();
      status = YarnConnection.hasEnded(report) ? lastStatus(report) : statusWithoutMaster(report);
    }
    status = status.withTrackingUrl(Strings.nullToEmpty(report.getTrackingUrl()));
    terminal.result(json ? Json.pretty(status) : StatusText.page(status));
    return ExitCode.SUCCEEDED;
  }

  private JobStatus lastStatus(ApplicationReport report) {
    FinalReport outcome = FinalReport.of(application, report, terminal);
    Summary summary = outcome.summary();
    return outcome
        .lastStatus()
        .filter(last -> last.state() == summary.state())
        .orElse(JobStatus.bare(summary.application(), summary.state(), "", summary.diagnostics()));
  }

  private JobStatus statusWithoutMaster(ApplicationReport report) {
    JobState state;
    if (report.getYarnApplicationState() == YarnApplicationState.RUNNING) {
      state = application.whyNoLink().isPresent() ? JobState.RUNNING : JobState.RECOVERING;
    } else {
      boolean replacing =
          report.getCurrentApplicationAttemptId() != null
              && report.getCurrentApplicationAttemptId().getAttemptId() > 1;
      state = replacing ? JobState.RECOVERING : JobState.WAITING;
    }
    return JobStatus.bare(
        application.id().toString(), state, "", StatusText.withoutMaster(application, report));
  }

  private ExitCode await() {
    // A wrong id is refused here; once the job is being followed, losing it is lost contact.
    try {
      application.report();
    } catch (CommandException e) {
      if (!e.isLostContact()) {
        throw e;
      }
    }
    return ExitCode.of(new JobFollower(application, terminal).follow());
  }

  private ExitCode kill() {
    boolean running = !YarnConnection.hasEnded(application.report());
    if (running) {
      application.kill("Ended by weft kill.");
    }
    FinalReport outcome =
        FinalReport.of(application, application.report(), terminal).settle(application, terminal);
    terminal.say(
        application.id() + (running ? " " : " had already ended: ") + outcome.summary().state());
    return ExitCode.SUCCEEDED;
  }

  private ExitCode stop() {
    long lastEvent =
        application.askStatus(application.report(), 0).stream()
            .flatMap(reply -> reply.events().stream())
            .mapToLong(JobEvent::time)
            .max()
            .orElse(0);
    ask(new Message.Stop(), Message.Answer.class)
        .map(JobCommands::accepted)
        .ifPresent(terminal::say);
    JobState end = new JobFollower(application, terminal).after(lastEvent).follow();
    return end == JobState.STOPPED ? ExitCode.SUCCEEDED : ExitCode.of(end);
  }

  private ExitCode scale(int workers) {
    terminal.say(
        accepted(ask(new Message.Scale(workers), Message.Answer.class).orElseThrow(this::ended)));
    return ExitCode.SUCCEEDED;
  }

  private ExitCode inspect(Message.Inspect.Subject subject, Optional<String> task)
      throws IOException {
    Optional<Message.StatusReply> reply =
        ask(new Message.StatusQuery(Long.MAX_VALUE), Message.StatusReply.class);
    if (reply.isEmpty()) {
      if (subject != Message.Inspect.Subject.LOGS) {
        throw ended();
      }
      ApplicationReport report = application.report();
      Optional<OutputFolder> output = application.output(report);
      return new EndedJobLogs(application.conf(), report, terminal)
          .print(lastStatus(report), output.isPresent() ? output.get().lastLogs() : Map.of(), task);
    }
    if (task.isPresent()) {
      terminal.result(accepted(inspect(subject, task.get())));
      return ExitCode.SUCCEEDED;
    }
    for (JobStatus.TaskStatus each : reply.get().status().tasks()) {
      terminal.result(EndedJobLogs.headed(each.name(), inspect(subject, each.name()).text()));
    }
    return ExitCode.SUCCEEDED;
  }

  private Message.Answer inspect(Message.Inspect.Subject subject, String task) {
    return ask(Message.Inspect.of(task, subject), Message.Answer.class).orElseThrow(this::ended);
  }

  /** Empty if the job has ended. Every question here is safe to put twice. */
  private <T extends Message> Optional<T> ask(Message question, Class<T> answerType) {
    Stopwatch waited = Stopwatch.createStarted();
    ApplicationReport report = application.report();
    while (!YarnConnection.hasEnded(report)) {
      if (application.whyNoLink().isPresent() && waited.elapsed().toSeconds() >= 3) {
        // Not at once: a master removes the secret just before its job ends.
        throw CommandException.refused(StatusText.withoutMaster(application, report));
      }
      if (waited.elapsed().compareTo(MASTER_WAIT) >= 0) {
        throw new CommandException(
            ExitCode.CONTACT_LOST,
            "%s has had no master to ask for %s. Try again, or end it with weft kill. %s"
                .formatted(
                    application.id(),
                    HumanReadable.time(MASTER_WAIT),
                    StatusText.withoutMaster(application, report)));
      }
      Optional<T> answer = application.ask(report, question, answerType, ANSWER_DEADLINE);
      if (answer.isPresent()) {
        return answer;
      }
      application.pause(waited.elapsed());
      report = application.report();
    }
    return Optional.empty();
  }

  private static String accepted(Message.Answer answer) {
    if (!answer.ok()) {
      throw CommandException.refused(answer.text());
    }
    return answer.text();
  }

  private static int workers(Arguments arguments) {
    Integer workers = Ints.tryParse(arguments.value(Arguments.WORKERS).orElse(""));
    if (workers == null || workers < 1) {
      throw CommandException.refused("scale needs --workers N, a whole number from 1.");
    }
    return workers;
  }

  private CommandException ended() {
    return CommandException.refused(
        "%s has ended. See weft status %s.".formatted(application.id(), application.id()));
  }
}
