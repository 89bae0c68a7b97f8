package io.weft.am.yarn;

import com.google.common.reflect.Reflection;
import io.weft.am.coordinator.Coordinator;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.common.JobOutcome;
import io.weft.am.coordinator.common.RecoveredState;
import io.weft.am.coordinator.common.StagedResult;
import io.weft.am.web.JobIdentity;
import io.weft.am.web.JobView;
import io.weft.am.web.ProxyAccessFilter;
import io.weft.am.web.WebServer;
import io.weft.am.yarn.ResultPublisher.JobReports;
import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.job.Diagnostics;
import io.weft.core.job.JobSpec;
import io.weft.core.job.Kerberos;
import io.weft.core.job.MasterAddress;
import io.weft.core.job.ShippedSettings;
import io.weft.core.jvm.ArchiveMaker;
import io.weft.core.jvm.Preloading;
import io.weft.core.net.JobSecret;
import io.weft.core.net.Ports;
import io.weft.core.net.Transport;
import io.weft.core.settings.Options;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.training.LaneRowCounts;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationConstants.Environment;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.Records;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt of a job's master. The coordinator runs on the thread that serves the agents' links;
 * calls that block run on other threads and come back to it as events. The main thread starts all
 * that, and publishes the outcome.
 */
public final class ApplicationMaster {
  private static final Logger LOG = LoggerFactory.getLogger(ApplicationMaster.class);
  private static final Duration TICK = Duration.ofMillis(100);

  private final JobSpec job = JobSpec.ofThisContainer();
  private final ArchiveMaker archive =
      ArchiveMaker.startInContainer(job.settings().get(Options.MASTER_MEMORY));
  private final Configuration conf = configurationOf(job);
  private final ApplicationAttemptId attempt =
      ContainerId.fromString(variable(Environment.CONTAINER_ID)).getApplicationAttemptId();
  private final JobSecret secret = JobSecret.ofThisContainer();
  private final Transport thread = new Transport("coordinator", secret, ApplicationMaster::crash);
  private final AwakeClock clock = new AwakeClock();
  private final CompletableFuture<JobReports> ended = new CompletableFuture<>();
  private final ControlServer controlServer =
      new ControlServer(this::handle, thread, job.settings());
  private final WebJobSource source = new WebJobSource(job, thread);

  /** Events that came before start-up was over. */
  private final List<Event> early = new ArrayList<>();

  /** Set once start-up is over. A link that opens earlier is closed, and its agent dials again. */
  private @Nullable Running running;

  private volatile CompletableFuture<Boolean> agentsGone = CompletableFuture.completedFuture(true);

  private record Running(
      Coordinator coordinator,
      ResourceManagerLink resources,
      ContainerLauncher launcher,
      MasterStorage storage,
      ResultPublisher results) {}

  private ApplicationMaster() throws IOException {}

  public static void main(String[] args) {
    Thread.setDefaultUncaughtExceptionHandler((where, cause) -> crash(cause));
    Preloading.classes(
        YarnConfiguration.class,
        HdfsConfiguration.class,
        UserGroupInformation.class,
        SecurityUtil.class,
        Records.class);
    try {
      new ApplicationMaster().run();
    } catch (IOException | YarnException e) {
      crash(e);
    }
    Runtime.getRuntime().halt(0);
  }

  private static Configuration configurationOf(JobSpec job) {
    // First, because loading that class makes every configuration parse its files again.
    Reflection.initialize(YarnConfiguration.class);
    return new YarnConfiguration(ShippedSettings.inContainer(job));
  }

  private void run() throws IOException, YarnException {
    // With a keytab, the submission's tokens may have expired, and new ones must come first.
    if (!job.settings().has(Options.PRINCIPAL)) {
      Preloading.fileSystem(() -> conf, job::staging);
    }
    LOG.info(
        "This is {}, of {}.",
        attempt,
        JobIdentity.of(job.name(), job.user(), job.settings(), List.of()));
    String host = variable(Environment.NM_HOST);
    Ports ports = Ports.of(host, job.settings());
    MasterAddress address =
        new MasterAddress(attempt.getAttemptId(), thread.listen(ports, controlServer));
    WebServer web =
        new WebServer(
            ports,
            new ProxyAccessFilter(conf, attempt.getApplicationId(), job.user(), job.settings()),
            source,
            ProxyTls.ofThisContainer());
    ResourceManagerLink resources =
        new ResourceManagerLink(conf, job.settings(), address.address(), web.url(), this::post);
    try {
      keepTokens();
    } catch (IOException e) {
      // Without tokens nothing can be read or written, so only YARN can carry the cause.
      resources.unregister(
          JobState.FAILED,
          Diagnostics.of(String.valueOf(e.getMessage()), job.settings().get(Options.OUTPUT)));
      return;
    }
    try {
      supervise(address, resources);
    } catch (IOException | RuntimeException e) {
      Optional<String> cause = PermanentFailure.explain(e);
      if (cause.isEmpty()) {
        throw e;
      }
      LOG.error("The job fails, since another attempt would fare no better.", e);
      resources.unregister(
          JobState.FAILED, Diagnostics.of(cause.get(), job.settings().get(Options.OUTPUT)));
    }

    // Delete the staging folder only after unregistering. Until then YARN could start another
    // attempt, which would need the staged files.
    Path staging = new Path(job.staging());
    staging.getFileSystem(conf).delete(staging, true);
    // The client waits for its link to close, and a JVM halts slowly while a thread is in epoll.
    thread.close();
  }

  /** Runs the job to its end, and tells YARN of that. */
  private void supervise(MasterAddress address, ResourceManagerLink resources)
      throws IOException, YarnException {
    // Start polling first. Publishing a large result can take long, and YARN gives up on a master
    // that does not poll.
    resources.start();
    // Only an attempt that YARN has accepted may shut its predecessor out of the folders.
    HeldFolders folders = HeldFolders.takeOver(job, conf, attempt);
    ResultPublisher results = new ResultPublisher(folders);
    MasterStorage storage = new MasterStorage(job, folders, this::post);
    ResultPublisher.Published end = results.publishedByEarlierAttempt().orElse(null);
    String modelCheckpoint = null;
    JobReports over = null;
    if (end == null) {
      RecoveredState recovered =
          new RecoveredState(
              storage.readSnapshot(), resources.inherited(), storage.listCheckpoints());
      JobStatus.MasterStatus self =
          new JobStatus.MasterStatus(
              variable(Environment.NM_HOST), ProcessHandle.current().pid(), attempt.getAttemptId());
      ContainerLauncher launcher = new ContainerLauncher(job, conf, address, secret, this::post);
      storage.start(address);
      if (attempt.getAttemptId() == 1 && job.settings().get(Options.OVERWRITE)) {
        folders.removeEventFiles();
      }
      thread.execute(
          () ->
              start(
                  new Running(
                      new Coordinator(
                          job.application(), self, job.settings(), job.jobType(), recovered, clock),
                      resources,
                      launcher,
                      storage,
                      results)));
      RunningReports.start(source, results, job.settings().get(Options.CHECKPOINT_EVERY));
      over = ended.join();
      modelCheckpoint =
          over.outcome().staged() instanceof StagedResult.Model model ? model.checkpoint() : null;
      end = results.publish(over);
    }
    JobView.Report report = end.reports() == null ? null : results.reportIn(end.reports());
    if (over != null) {
      source.showEnd(over.view(), report);
    }
    storage.close(end.summary().state(), modelCheckpoint);
    archive.close();
    agentsGone.join();
    resources.unregister(
        end.summary().state(), results.diagnostics(end), report == null ? null : report.url());
  }

  private void keepTokens() throws IOException {
    Kerberos kerberos = job.kerberos();
    Optional<String> principal = job.settings().find(Options.PRINCIPAL);
    if (kerberos != null && principal.isPresent()) {
      new TokenRenewal(principal.get(), kerberos, conf, this::share, this::post).start();
    } else if (kerberos != null && kerberos.tokensExpire() > 0) {
      TokenExpiry.watch(kerberos, this::post);
    }
  }

  private void share(Credentials fresh) {
    Message.Tokens tokens = new Message.Tokens(secret.seal(fresh));
    thread.execute(() -> controlServer.share(tokens));
  }

  private void start(Running started) {
    running = started;
    controlServer.open(started.coordinator());
    source.open(new WebJobSource.Opened(started.coordinator(), controlServer, started.resources()));
    handle(new Event.Tick());
    started.resources().setProgress(started.coordinator().progress());
    early.forEach(this::handle);
    thread.every(
        TICK,
        () -> {
          clock.onTick();
          handle(new Event.Tick());
          controlServer.onTick();
          started.resources().setProgress(started.coordinator().progress());
        });
  }

  private void post(Event event) {
    thread.execute(() -> handle(event));
  }

  private void handle(Event event) {
    Running parts = running;
    if (parts == null) {
      early.add(event);
      return;
    }
    for (Action action : parts.coordinator().handle(event)) {
      if (action instanceof Action.Request request) {
        parts.resources().request(request.role(), request.count());
      } else if (action instanceof Action.Launch launch) {
        parts.launcher().launch(parts.resources().take(launch.container()), launch.task());
      } else if (action instanceof Action.Release release) {
        controlServer.dismiss(release.container());
        parts.resources().release(release.container());
      } else if (action instanceof Action.Blacklist blacklist) {
        parts.resources().blacklist(blacklist.nodes(), blacklist.lifted());
      } else if (action instanceof Action.Send send) {
        if (send.orders().assignment() instanceof Assignment.Train train) {
          LOG.info(
              "In term {}, the worker in {} trains lanes {}.",
              send.orders().term(),
              send.container(),
              LaneRowCounts.numbers(train.lanes()));
        } else if (send.orders().assignment() instanceof Assignment.Export) {
          parts.results().preload();
        }
        controlServer.send(send.container(), send.orders());
      } else if (action instanceof Action.Dump dump) {
        controlServer.dump(dump.container());
      } else if (action instanceof Action.Log log) {
        LOG.info("{}", log.message());
      } else if (action instanceof Action.Finish finish) {
        finish(finish.outcome());
      } else {
        parts.storage().perform(action);
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void finish(JobOutcome outcome) {
    source
        .reportsOf(outcome)
        .thenAccept(
            reports -> {
              // An agent that is making an archive of shared classes stays for a moment, and YARN
              // would kill it.
              agentsGone =
                  controlServer
                      .dismissAll()
                      .completeOnTimeout(
                          false, ArchiveMaker.LAST_WAIT.toMillis(), TimeUnit.MILLISECONDS);
              ended.complete(reports);
            });
  }

  /**
   * Ends this process at once. YARN then starts another attempt, which takes the containers over.
   */
  private static void crash(Throwable cause) {
    try {
      LOG.error("The master has failed.", cause);
      System.err.println(Diagnostics.crashLine(cause));
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private static String variable(Environment name) {
    return Objects.requireNonNull(System.getenv(name.key()), name + " is not set");
  }
}
