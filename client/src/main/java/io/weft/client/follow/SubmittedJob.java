package io.weft.client.follow;

import com.google.common.base.Strings;
import com.google.common.collect.Comparators;
import com.google.gson.JsonParseException;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ExitCode;
import io.weft.client.folders.OutputFolder;
import io.weft.client.staging.StagingFolder;
import io.weft.client.yarn.YarnConnection;
import io.weft.core.control.Message;
import io.weft.core.job.Diagnostics;
import io.weft.core.job.PollInterval;
import io.weft.core.net.Address;
import io.weft.core.settings.BadSettingException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.jspecify.annotations.Nullable;

/**
 * A job that has been submitted, by this process or another. For one thread.
 *
 * <p>YARN knows its state and where its master is. Its staging folder holds the secret that the
 * master asks for, and names its output folder. The staging folder goes when the job ends, and from
 * then on the output folder is found in YARN's diagnostics. An older release may have started the
 * job, so nothing else is read from those places.
 */
public final class SubmittedJob implements AutoCloseable {
  /** The application's type in YARN. */
  public static final String TYPE = "WEFT";

  private static final PollInterval POLL =
      new PollInterval(Duration.ofMillis(150), Duration.ofSeconds(2));

  /**
   * A master closes its link when the job ends, so asking it seldom delays nothing but the progress
   * line.
   */
  private static final Duration SHORTEST_MASTER_POLL = Duration.ofMillis(500);

  private static final Duration STATUS_DEADLINE = Duration.ofSeconds(3);

  private final ApplicationId id;
  private final YarnConnection yarn;
  private final ClientConfig config;
  private Optional<String> output = Optional.empty();
  private @Nullable MasterClient master;

  /** Why the job's secret could not be read at the last try, if it could not. */
  private @Nullable String secretFailure;

  public SubmittedJob(ApplicationId id, YarnConnection yarn, ClientConfig config) {
    this.id = id;
    this.yarn = yarn;
    this.config = config;
  }

  public static ApplicationId parseId(String text) {
    Optional<ApplicationId> id = YarnConnection.idIn(text);
    if (id.isEmpty()) {
      throw CommandException.refused(
          "\"%s\" is not an application id. One looks like application_1700000000000_0001, and submit prints it."
              .formatted(text));
    }
    return id.get();
  }

  ApplicationId id() {
    return id;
  }

  Configuration conf() {
    return config.conf();
  }

  /** Refuses an id that YARN does not know, or that is not a Weft job's. */
  public ApplicationReport report() {
    ApplicationReport report = yarn.report(id).orElse(null);
    if (report == null) {
      throw CommandException.refused(
          "YARN does not know %s. Check the id and HADOOP_CONF_DIR. YARN forgets old jobs; their summary stays in their output folder."
              .formatted(id));
    }
    if (!TYPE.equals(report.getApplicationType())) {
      throw CommandException.refused(
          "%s is a %s application, not a Weft job. Use the yarn command for it."
              .formatted(id, report.getApplicationType()));
    }
    return report;
  }

  /**
   * Waits until it is time to ask again, or until the master closes its link.
   *
   * @param unchanged how long the job has had, or has lacked, a master that answers
   */
  void pause(Duration unchanged) {
    try {
      Duration time = POLL.after(unchanged);
      if (master == null || !master.awaitHangUp(Comparators.max(time, SHORTEST_MASTER_POLL))) {
        Thread.sleep(time.toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommandException(
          ExitCode.CONTACT_LOST, "Interrupted. %s may still be running.".formatted(id));
    }
  }

  /**
   * Records the output folder. The submitter calls this, since it knows the folder even if the
   * staging folder has gone.
   */
  public void setOutput(String folder) {
    output = Optional.of(folder);
  }

  /**
   * Reads the output folder's path from the staging folder, unless it is already known. Empty if
   * the staging folder is gone or is another user's.
   */
  Optional<String> findOutput() {
    try {
      output = output.isPresent() ? output : staging().readOutput();
      return output;
    } catch (IOException | JsonParseException | BadSettingException e) {
      return Optional.empty();
    }
  }

  Optional<OutputFolder> openOutput(ApplicationReport ended) throws IOException {
    Optional<String> folder =
        Diagnostics.outputIn(Strings.nullToEmpty(ended.getDiagnostics())).or(this::findOutput);
    return folder.isEmpty()
        ? Optional.empty()
        : Optional.of(OutputFolder.open(conf(), new Path(folder.get()), id.toString()));
  }

  /**
   * The output folder, if the job's master has left reports there while it ran. They only stand in
   * for a silent master's answer, so a folder that cannot be read, as for want of a connector, has
   * none.
   */
  Optional<OutputFolder> openReportsSoFar(ApplicationReport report) {
    try {
      return openOutput(report).filter(output -> output.soFar().isPresent());
    } catch (IOException | RuntimeException | LinkageError e) {
      return Optional.empty();
    }
  }

  StagingFolder staging() throws IOException {
    return StagingFolder.of(config, id);
  }

  /** Ends the job, and names its output folder in YARN's diagnostics. */
  void kill(String why) {
    yarn.kill(id, findOutput().map(folder -> Diagnostics.of(why, folder)).orElse(why));
  }

  Optional<Message.StatusReply> askStatus(ApplicationReport report, long eventsAfter) {
    Message query = new Message.StatusQuery(eventsAfter);
    return ask(report, query, Message.StatusReply.class, STATUS_DEADLINE);
  }

  /** Empty while the job has no master that answers. */
  <T extends Message> Optional<T> ask(
      ApplicationReport report, Message question, Class<T> answerType, Duration deadline) {
    if (report.getYarnApplicationState() != YarnApplicationState.RUNNING
        || report.getRpcPort() <= 0) {
      return Optional.empty();
    }
    try {
      master = master != null ? master : new MasterClient(staging().readSecret());
      secretFailure = null;
    } catch (IOException e) {
      secretFailure = Diagnostics.brief(e);
      return Optional.empty();
    }
    return master.ask(
        new Address(report.getHost(), report.getRpcPort()), question, answerType, deadline);
  }

  /** Whether the last question could not be put, because the job's secret could not be read. */
  boolean lacksSecret() {
    return secretFailure != null;
  }

  /** What a job that has not ended is doing, when its master cannot say. */
  String describeWithoutMaster(ApplicationReport report) {
    if (report.getYarnApplicationState() != YarnApplicationState.RUNNING) {
      return "Waiting for YARN to start the master: " + StatusText.reason(report);
    }
    return secretFailure == null
        ? "Connecting to the master on " + report.getHost()
        : "The secret of %s cannot be read: %s. Only the job's owner can talk to its master, and must give the --staging-dir that it was submitted with."
            .formatted(id, secretFailure);
  }

  @Override
  public void close() {
    if (master != null) {
      master.close();
    }
  }
}
