package io.weft.am.yarn;

import io.weft.am.coordinator.Coordinator;
import io.weft.am.coordinator.common.Overview;
import io.weft.am.web.JobIdentity;
import io.weft.am.web.JobView;
import io.weft.am.web.Routes;
import io.weft.core.control.Message;
import io.weft.core.job.JobSpec;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Answers the web server's questions about the job. The web thread asks, and each answer is worked
 * out on the coordinator's thread.
 */
final class WebJobSource implements Routes.Source {
  /** The parts that exist once the master's start-up is over. */
  record Opened(
      Coordinator coordinator, ControlServer controlServer, ResourceManagerLink resources) {}

  private final JobIdentity identity;
  private final Executor thread;
  private final CompletableFuture<Opened> opened = new CompletableFuture<>();

  WebJobSource(JobSpec job, Executor thread) {
    this.identity = JobIdentity.of(job.name(), job.user(), job.settings(), job.command());
    this.thread = thread;
  }

  void open(Opened parts) {
    opened.complete(parts);
  }

  @Override
  public CompletableFuture<JobView> view() {
    return opened.thenApplyAsync(parts -> viewOf(parts.coordinator().overview(), null), thread);
  }

  @Override
  public CompletableFuture<List<JobEvent>> eventsAfter(long time) {
    return opened.thenApplyAsync(parts -> parts.coordinator().eventsAfter(time), thread);
  }

  @Override
  public CompletableFuture<Message.Answer> log(String task) {
    return opened.thenComposeAsync(
        parts ->
            parts.controlServer().inspect(Message.Inspect.of(task, Message.Inspect.Subject.LOGS)),
        thread);
  }

  /** Any thread may call this, once {@link #open} has been called. */
  JobView viewOf(Overview overview, @Nullable Summary summary) {
    Map<String, String> logUrls = new HashMap<>();
    for (JobStatus.TaskStatus task : overview.status().tasks()) {
      Optional.ofNullable(task.container())
          .flatMap(opened.join().resources()::logsOf)
          .ifPresent(url -> logUrls.put(task.name(), url + identity.user()));
    }
    return new JobView(identity, overview, summary, logUrls);
  }
}
