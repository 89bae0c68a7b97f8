package io.weft.client.follow;

import com.google.common.base.Strings;
import com.google.gson.JsonParseException;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ErrorMessages;
import io.weft.client.cli.ExitCode;
import io.weft.client.folders.OutputFolder;
import io.weft.client.staging.StagingFolder;
import io.weft.client.yarn.YarnConnection;
import io.weft.core.control.Message;
import io.weft.core.job.Diagnostics;
import io.weft.core.job.PollInterval;
import io.weft.core.net.Address;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.jspecify.annotations.Nullable;

/** A submitted job, as seen through YARN, its staging folder and its master. For one thread. */
public final class SubmittedJob implements AutoCloseable {
  public static final String TYPE = "WEFT";

  private static final PollInterval POLL =
      new PollInterval(Duration.ofMillis(150), Duration.ofSeconds(2));
  private static final Duration STATUS_DEADLINE = Duration.ofSeconds(3);

  private final ApplicationId id;
  private final YarnConnection yarn;
  private final ClientConfig config;
  private @Nullable Settings settings;
  private @Nullable MasterClient link;
  private String whyNoLink = "";

  public SubmittedJob(ApplicationId id, YarnConnection yarn, ClientConfig config) {
    this.id = id;
    this.yarn = yarn;
    this.config = config;
  }

  public static ApplicationId parseId(String text) {
    return YarnConnection.idIn(text)
        .orElseThrow(
            () ->
                CommandException.refused(
                    "\"%s\" is not an application id. One looks like application_1700000000000_0001, and submit prints it."
                        .formatted(text)));
  }

  ApplicationId id() {
    return id;
  }

  Configuration conf() {
    return config.conf();
  }

  /** Refuses an id that YARN does not know, or that is not a Weft job's. */
  public ApplicationReport report() {
    ApplicationReport report =
        yarn.report(id)
            .orElseThrow(
                () ->
                    CommandException.refused(
                        "YARN does not know %s. Check the id and HADOOP_CONF_DIR. YARN forgets old jobs; their summary stays in their output folder."
                            .formatted(id)));
    if (!TYPE.equals(report.getApplicationType())) {
      throw CommandException.refused(
          "%s is a %s application, not a Weft job. Use the yarn command for it."
              .formatted(id, report.getApplicationType()));
    }
    return report;
  }

  /**
   * Waits for the time between two looks at the job, or until its master hangs up.
   *
   * @param unchanged how long the job has had, or has lacked, a master that answers
   */
  void pause(Duration unchanged) {
    try {
      Duration time = POLL.after(unchanged);
      if (link == null) {
        Thread.sleep(time.toMillis());
      } else {
        link.awaitHangUp(time);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommandException(
          ExitCode.CONTACT_LOST, "Interrupted. %s may still be running.".formatted(id));
    }
  }

  /** Spares {@link #settings} a look at the staging folder, which goes when the job ends. */
  public void knowSettings(Settings known) {
    settings = known;
  }

  /** The job's own settings; empty if its staging folder is gone or is another user's. */
  Optional<Settings> settings() {
    if (settings == null) {
      try {
        settings = staging().readSpec().settings();
      } catch (IOException | JsonParseException | BadSettingException e) {
        return Optional.empty();
      }
    }
    return Optional.of(settings);
  }

  Optional<OutputFolder> output(ApplicationReport report) {
    return Diagnostics.outputIn(Strings.nullToEmpty(report.getDiagnostics()))
        .or(() -> settings().map(known -> known.get(Options.OUTPUT)))
        .map(path -> new OutputFolder(conf(), new Path(path), id.toString()));
  }

  StagingFolder staging() throws IOException {
    return StagingFolder.of(config, id);
  }

  /** Ends the job, and leaves the way to its output folder in YARN's diagnostics. */
  void kill(String why) {
    yarn.kill(
        id, settings().map(known -> Diagnostics.of(why, known.get(Options.OUTPUT))).orElse(why));
  }

  Optional<Message.StatusReply> askStatus(ApplicationReport report, long eventsAfter) {
    return ask(
        report, new Message.StatusQuery(eventsAfter), Message.StatusReply.class, STATUS_DEADLINE);
  }

  /** Empty while the job has no master that answers. */
  <T extends Message> Optional<T> ask(
      ApplicationReport report, Message question, Class<T> answerType, Duration deadline) {
    if (report.getYarnApplicationState() != YarnApplicationState.RUNNING
        || report.getRpcPort() <= 0) {
      return Optional.empty();
    }
    Address master = new Address(report.getHost(), report.getRpcPort());
    return link().flatMap(open -> open.ask(master, question, answerType, deadline));
  }

  /** Why the master cannot be asked at all, if the last try showed that. */
  Optional<String> whyNoLink() {
    return Optional.of(whyNoLink).filter(why -> !why.isEmpty());
  }

  @Override
  public void close() {
    if (link != null) {
      link.close();
    }
  }

  private Optional<MasterClient> link() {
    if (link == null) {
      try {
        link = new MasterClient(staging().readSecret());
        whyNoLink = "";
      } catch (IOException e) {
        whyNoLink =
            "The secret of %s cannot be read: %s. Only the job's owner can talk to its master, and must give the --staging-dir that it was submitted with."
                .formatted(id, ErrorMessages.brief(e));
      }
    }
    return Optional.ofNullable(link);
  }
}
