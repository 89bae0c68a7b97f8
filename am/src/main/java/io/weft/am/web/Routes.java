package io.weft.am.web;

import com.google.common.base.Suppliers;
import com.google.common.primitives.Longs;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.QueryStringDecoder;
import io.weft.core.control.Message;
import io.weft.core.status.JobEvent;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the master's web port serves. Nothing here changes the job. On the web thread. */
public final class Routes {
  /** How long a view is served again, so that many visitors cannot load the coordinator. */
  private static final Duration VIEW_LIFETIME = Duration.ofMillis(500);

  /** The job, whose own thread gives the answers. */
  public interface Source {
    CompletableFuture<JobView> view();

    CompletableFuture<List<JobEvent>> eventsAfter(long time);

    CompletableFuture<Message.Answer> log(String task);
  }

  private final Supplier<String> page = Suppliers.memoize(() -> new Page().live());
  private final Source job;
  private final Supplier<CompletableFuture<JobView>> view;
  private final String trackingUrl;

  Routes(Source job, String trackingUrl) {
    this.job = job;
    this.view = Suppliers.memoizeWithExpiration(job::view, VIEW_LIFETIME);
    this.trackingUrl = trackingUrl;
  }

  /**
   * Answers one request. The reply's text is made on {@code thread}, so that the coordinator's
   * thread is not held up.
   */
  CompletableFuture<HttpReply> answer(QueryStringDecoder request, Executor thread) {
    return switch (request.path()) {
      case "/" -> CompletableFuture.completedFuture(HttpReply.ok("text/html", page.get()));
      case "/api/job" -> view.get().thenApplyAsync(HttpReply::json, thread);
      case "/api/status" ->
          view.get()
              .thenApplyAsync(
                  now -> HttpReply.json(now.overview().status().withTrackingUrl(trackingUrl)),
                  thread);
      case "/api/events" -> events(Longs.tryParse(parameter(request, "after", "0")), thread);
      case "/api/log" ->
          job.log(parameter(request, "task", ""))
              .thenApply(
                  log ->
                      HttpReply.text(
                          log.ok() ? HttpResponseStatus.OK : HttpResponseStatus.NOT_FOUND,
                          log.text()));
      case "/metrics" ->
          view.get()
              .thenApplyAsync(
                  now -> HttpReply.ok("text/plain; version=0.0.4", Prometheus.of(now.overview())),
                  thread);
      default ->
          CompletableFuture.completedFuture(
              HttpReply.text(
                  HttpResponseStatus.NOT_FOUND,
                  "Try api/status, api/job, api/events, api/log?task=NAME or metrics."));
    };
  }

  private CompletableFuture<HttpReply> events(@Nullable Long after, Executor thread) {
    return after == null
        ? CompletableFuture.completedFuture(
            HttpReply.text(
                HttpResponseStatus.BAD_REQUEST, "after must be milliseconds since 1970."))
        : job.eventsAfter(after).thenApplyAsync(HttpReply::json, thread);
  }

  private static String parameter(QueryStringDecoder request, String name, String fallback) {
    return request.parameters().getOrDefault(name, List.of(fallback)).get(0);
  }
}
