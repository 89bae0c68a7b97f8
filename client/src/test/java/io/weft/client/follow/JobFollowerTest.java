package io.weft.client.follow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import io.weft.checkpoint.FolderOwner;
import io.weft.checkpoint.Retention;
import io.weft.client.ClientFixture;
import io.weft.client.cli.Arguments;
import io.weft.client.cli.Command;
import io.weft.client.job.CheckedJob;
import io.weft.client.staging.StagingFolder;
import io.weft.client.submit.StagingUploader;
import io.weft.client.yarn.FakeYarn;
import io.weft.client.yarn.YarnConnection;
import io.weft.core.Json;
import io.weft.core.control.Message;
import io.weft.core.net.Address;
import io.weft.core.net.JobSecret;
import io.weft.core.net.Ports;
import io.weft.core.net.Transport;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

public class JobFollowerTest {
  private static final ApplicationId ID = ApplicationId.newInstance(1, 1);

  @Rule public final ClientFixture client = new ClientFixture();
  private final FakeYarn yarn = new FakeYarn();
  private final FakeTicker clock = new FakeTicker();
  private final JobSecret secret = JobSecret.random();

  @Before
  public void submit() throws IOException {
    CheckedJob job = client.checked();
    new StagingUploader(job, StagingFolder.of(job.config(), ID))
        .upload(client.weftJar(), List.of(), secret, null);
    job.folders()
        .claim(new FolderOwner(ID.toString(), job.folderFingerprint(), null, Retention.NONE));
    yarn.accept(ID);
  }

  @Test
  public void aJobThatNeverStartsFailsWithYarnsReason() throws IOException {
    yarn.reports.get(ID).setDiagnostics("[Mon Jan 01] Queue's AM resource limit exceeded.");
    yarn.onReport = id -> clock.advance(Duration.ofMinutes(4));
    assertThat(followAsSubmitter(() -> false)).isEqualTo(JobState.FAILED);
    assertThat(client.read("out/summary.json")).contains("--start-timeout", "AM resource limit");
    assertThat(YarnConnection.hasEnded(yarn.reports.get(ID))).isTrue();
  }

  @Test
  public void aWatcherNeverEndsTheJob() {
    yarn.onReport =
        id -> {
          clock.advance(Duration.ofHours(1));
          if (clock.read() > Duration.ofHours(2).toNanos()
              && !YarnConnection.hasEnded(yarn.reports.get(ID))) {
            yarn.end(ID, FinalApplicationStatus.FAILED, "By itself");
          }
        };

    follow();
    assertThat(client.err()).contains("FAILED: By itself");
  }

  @Test
  public void aHangUpLeavesTheJobAndSaysHowToFollowIt() {
    assertThatThrownBy(() -> followAsSubmitter(() -> true)).hasMessageContaining("weft wait " + ID);
    assertThat(YarnConnection.hasEnded(yarn.reports.get(ID))).isFalse();
  }

  @Test
  public void yarnIsSeldomAskedWhileTheMasterAnswers() throws IOException {
    AtomicInteger reports = new AtomicInteger();
    AtomicInteger statuses = new AtomicInteger();
    yarn.onReport = id -> reports.incrementAndGet();
    try (Transport transport = new Transport("master", secret, crash -> {})) {
      runAt(master(transport, List.of(), statuses::incrementAndGet));
      assertThatThrownBy(() -> followAsSubmitter(() -> statuses.get() == 10))
          .hasMessageContaining("hung up");
    }

    assertThat(reports).hasValue(1);
  }

  @Test
  public void aRestartOfYarnIsWaitedForButNotItsLoss() {
    yarn.end(ID, FinalApplicationStatus.KILLED, "");
    yarn.onReport =
        id -> {
          clock.advance(Duration.ofMinutes(1));
          if (clock.read() < Duration.ofMinutes(3).toNanos()) {
            throw new ConnectException("refused");
          }
        };
    assertThat(follow()).isEqualTo(JobState.STOPPED);
    yarn.onReport =
        id -> {
          clock.advance(Duration.ofMinutes(2));
          throw new ConnectException("refused");
        };
    assertThatThrownBy(this::follow).hasMessageContaining("may still be running");
  }

  @Test
  public void eventsAreShownOnceAcrossTwoMasters() throws IOException {
    JobEvent first = new JobEvent(1, JobEvent.Type.WARNING, null, 0, "bad \033[2J row");
    JobEvent second = new JobEvent(2, JobEvent.Type.THREADS, null, 0, "It hung\nat Stack.frame");
    try (Transport transport = new Transport("masters", secret, crash -> {})) {
      Address next =
          master(
              transport,
              List.of(first, second),
              () -> yarn.end(ID, FinalApplicationStatus.FAILED, "Gone"));
      runAt(master(transport, List.of(first), () -> runAt(next)));
      assertThat(follow()).isEqualTo(JobState.FAILED);
    }
    assertThat(client.err())
        .containsOnlyOnce("bad ?[2J row")
        .containsOnlyOnce("It hung")
        .doesNotContain("Stack.frame");
    assertThat(Json.read(client.out(), Summary.class).diagnostics()).isEqualTo("Gone");
  }

  @Test
  public void commandsReachTheMasterAndKillLeavesASummary() throws IOException {
    assertThat(command(Command.STATUS, "--json")).contains("\"WAITING\"", "http://proxy/");
    try (Transport transport = new Transport("master", secret, crash -> {})) {
      runAt(master(transport, List.of(), () -> {}));
      assertThat(command(Command.STATUS)).contains("RUNNING", "training");
      assertThat(command(Command.THREADS, "--task", "worker-1")).contains("stacks of worker-1");
      assertThatThrownBy(() -> command(Command.SCALE, "--workers", "99")).hasMessage("Too many.");
    }
    command(Command.KILL);
    assertThat(client.file("staging")).isEmptyDirectory();
    assertThat(command(Command.WAIT))
        .isEqualTo(client.read("out/summary.json"))
        .contains("KILLED")
        .doesNotContain("Output:");
    yarn.reports.get(ID).setApplicationType("MAPREDUCE");
    assertThatThrownBy(() -> command(Command.KILL)).hasMessageContaining("not a Weft job");
  }

  @Test
  public void theOutputIsFoundInASpecOfTheFirstRelease() throws IOException {
    String spec = "staging/" + ID + "/job.json";
    Files.delete(client.file("staging/" + ID + "/.job.json.crc").toPath());
    client.write(
        spec,
        """
        {"values": {"weft.output": "%s"}, "recipe": {"work": "GRADIENT", "target": "BINARY"}}\
        """
            .formatted(client.path("out")));

    command(Command.KILL);

    assertThat(client.read("out/summary.json")).contains("KILLED");
  }

  private JobState follow() {
    return follow(follower -> follower.watch(0));
  }

  private JobState followAsSubmitter(BooleanSupplier hungUp) {
    return follow(follower -> follower.followAsSubmitter(List.of(), Duration.ofMinutes(3), hungUp));
  }

  private JobState follow(Function<JobFollower, JobState> role) {
    try (YarnConnection connection = yarn.connect();
        SubmittedJob application = new SubmittedJob(ID, connection, client.config())) {
      return role.apply(new JobFollower(application, client.terminal(clock), clock));
    }
  }

  private String command(Command command, String... options) throws IOException {
    Arguments arguments =
        Arguments.parse(
            command, Stream.concat(Stream.of(ID.toString()), Stream.of(options)).toList());
    try (YarnConnection connection = yarn.connect();
        SubmittedJob application = new SubmittedJob(ID, connection, client.config())) {
      new JobCommands(application, client.terminal()).run(arguments);
    }
    return client.out();
  }

  private void runAt(Address master) {
    ApplicationReport report = yarn.reports.get(ID);
    report.setYarnApplicationState(YarnApplicationState.RUNNING);
    report.setHost(master.host());
    report.setRpcPort(master.port());
  }

  private static Address master(Transport transport, List<JobEvent> events, Runnable onStatus)
      throws IOException {
    return transport.listen(
        Ports.any("localhost"),
        (link, frame) -> {
          Message question = Message.read(frame);
          if (question instanceof Message.StatusQuery) {
            onStatus.run();
            new Message.StatusReply(
                    JobStatus.bare(ID.toString(), JobState.RUNNING, "", "training"), events)
                .sendOn(link);
          } else if (question instanceof Message.Inspect inspect) {
            new Message.Answer(0, true, "stacks of " + inspect.task()).sendOn(link);
          } else {
            new Message.Answer(0, false, "Too many.").sendOn(link);
          }
        });
  }

  private static final class FakeTicker extends Ticker {
    private long nanos;

    synchronized void advance(Duration time) {
      nanos += time.toNanos();
    }

    @Override
    public synchronized long read() {
      return nanos;
    }
  }
}
