package io.weft.am.yarn;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.am.coordinator.Coordinator;
import io.weft.am.coordinator.common.JobOutcome;
import io.weft.am.coordinator.common.Overview;
import io.weft.am.web.JobIdentity;
import io.weft.am.web.JobView;
import io.weft.am.web.Routes;
import io.weft.am.yarn.ResultPublisher.JobReports;
import io.weft.core.control.Message;
import io.weft.core.job.JobSpec;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Answers the questions about the job that its page and its reports have. Another thread asks, and
 * each answer is worked out on the coordinator's thread.
 */
final class WebJobSource implements Routes.Source {
  /** The parts that exist once the master's start-up is over. */
  record Opened(
      Coordinator coordinator, ControlServer controlServer, ResourceManagerLink resources) {}

  /** A page that was heard from this recently is open, and will ask again. */
  private static final Duration PAGE_OPEN_FOR = Duration.ofSeconds(8);

  private static final Duration LAST_POLL_WAIT = Duration.ofSeconds(4);

  /** For that page's other requests, and for the answers to leave. */
  private static final Duration AFTER_LAST_POLL = Duration.ofMillis(500);

  private final JobIdentity identity;
  private final Executor thread;
  private final CompletableFuture<Opened> opened = new CompletableFuture<>();
  private final CountDownLatch endSeen = new CountDownLatch(1);

  /** The end of each task's log, as last heard. Owned by the coordinator's thread. */
  private final Map<String, String> logs = new LinkedHashMap<>();

  // Any thread reads and writes these.
  private volatile JobView.@Nullable Report report;
  private volatile @Nullable JobView end;
  private volatile @Nullable Stopwatch sincePolled;

  WebJobSource(JobSpec job, Executor thread) {
    this.identity = JobIdentity.of(job.name(), job.user(), job.settings(), job.command());
    this.thread = thread;
  }

  void open(Opened parts) {
    opened.complete(parts);
  }

  @Override
  public CompletableFuture<JobView> view() {
    JobView last = end;
    if (last != null) {
      endSeen.countDown();
      return CompletableFuture.completedFuture(last);
    }
    return opened.thenApplyAsync(parts -> viewOf(parts.coordinator().overview(), null), thread);
  }

  @Override
  public CompletableFuture<List<JobEvent>> eventsAfter(long time) {
    sincePolled = Stopwatch.createStarted();
    return opened.thenApplyAsync(parts -> parts.coordinator().eventsAfter(time), thread);
  }

  @Override
  public CompletableFuture<Message.Answer> log(String task) {
    return opened.thenComposeAsync(
        parts ->
            parts.controlServer().inspect(Message.Inspect.of(task, Message.Inspect.Subject.LOGS)),
        thread);
  }

  /** Empty once the job has ended. */
  CompletableFuture<Optional<JobReports>> reportsSoFar() {
    return opened.thenComposeAsync(
        parts ->
            parts
                .coordinator()
                .outcomeSoFar()
                .map(outcome -> reportsOf(outcome).thenApply(Optional::of))
                .orElse(CompletableFuture.completedFuture(Optional.empty())),
        thread);
  }

  /** On the coordinator's thread. A task whose agent is gone keeps the log that it last had. */
  CompletableFuture<JobReports> reportsOf(JobOutcome outcome) {
    JobView view =
        viewOf(outcome.overview(), outcome.summary().state().hasEnded() ? outcome.summary() : null);
    List<JobStatus.TaskStatus> tasks = outcome.overview().status().tasks();
    return opened
        .join()
        .controlServer()
        .lastLogs(tasks)
        .thenApply(
            fresh -> {
              logs.putAll(fresh);
              logs.keySet().retainAll(outcome.overview().tasks().keySet());
              return new JobReports(outcome, view, new LinkedHashMap<>(logs));
            });
  }

  void onReportWritten(JobView.Report written) {
    report = written;
  }

  /**
   * Serves the job's end from now on. If its page is open somewhere, waits until that has asked.
   */
  void showEnd(JobView ended, JobView.@Nullable Report written) {
    end = new JobView(identity, ended.overview(), ended.summary(), ended.logUrls(), written);
    Stopwatch quiet = sincePolled;
    if (quiet != null
        && quiet.elapsed().compareTo(PAGE_OPEN_FOR) < 0
        && Uninterruptibles.awaitUninterruptibly(endSeen, LAST_POLL_WAIT)) {
      Uninterruptibles.sleepUninterruptibly(AFTER_LAST_POLL);
    }
  }

  private JobView viewOf(Overview overview, @Nullable Summary summary) {
    Map<String, String> logUrls = new HashMap<>();
    for (JobStatus.TaskStatus task : overview.status().tasks()) {
      Optional.ofNullable(task.container())
          .flatMap(opened.join().resources()::logsOf)
          .ifPresent(url -> logUrls.put(task.name(), url + identity.user()));
    }
    return new JobView(identity, overview, summary, logUrls, report);
  }
}
