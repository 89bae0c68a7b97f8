package io.weft.am.yarn;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.BiMap;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.Maps;
import io.netty.buffer.ByteBuf;
import io.weft.am.coordinator.Coordinator;
import io.weft.am.coordinator.common.Event;
import io.weft.core.HumanReadable;
import io.weft.core.control.HeartbeatInterval;
import io.weft.core.control.Message;
import io.weft.core.net.Link;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobStatus;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The master's end of the control links, from agents and from the job owner's client. It turns what
 * agents send into the coordinator's events, sends them its orders, and answers the client's
 * questions.
 *
 * <p>A link belongs to an agent from its first report on, and each container has at most one: a
 * newer link closes the older. Orders for a container without a link are dropped, because the
 * coordinator sends them again when its agent reports. Every method runs on the coordinator's
 * thread.
 */
// An inspection's future never fails, and its callbacks only send or post.
@SuppressWarnings("FutureReturnValueIgnored")
final class ControlServer implements Link.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(ControlServer.class);
  private static final Duration INSPECTION_WAIT = Duration.ofSeconds(20);
  private static final Duration LAST_LOGS_WAIT = Duration.ofSeconds(1);
  private static final int LAST_LOGS_BYTES = 1 << 21;
  private static final int LAST_LOG_BYTES = 1 << 16;

  /** A question to an agent. */
  private record Inspection(long dueNanos, CompletableFuture<Message.Answer> answer) {}

  private final Consumer<Event> events;
  private final Executor thread;
  private final Duration heartbeatEvery;
  private final BiMap<String, Link> agents = HashBiMap.create();
  private final Map<Long, Inspection> inspections = new HashMap<>();
  private final CompletableFuture<Boolean> allGone = new CompletableFuture<>();
  private @Nullable Coordinator coordinator;
  private Message.@Nullable Tokens tokens;
  private long lastInspection;
  private long lastHeartbeat = System.nanoTime();
  private boolean ended;

  ControlServer(Consumer<Event> events, Executor thread, Settings settings) {
    this.thread = thread;
    this.events = events;
    this.heartbeatEvery = HeartbeatInterval.period(settings);
  }

  void open(Coordinator started) {
    coordinator = started;
  }

  void send(String container, Message message) {
    Link link = agents.get(container);
    if (link != null) {
      message.sendOn(link);
    }
  }

  void dismiss(String container) {
    send(container, new Message.Dismissal());
  }

  /** Returns a future that is done once every agent has closed its link. */
  CompletableFuture<Boolean> dismissAll() {
    ended = true;
    List.copyOf(agents.keySet()).forEach(this::dismiss);
    noteIfAllGone();
    return allGone;
  }

  /** Sends fresh delegation tokens to every agent, now or when it connects. */
  void share(Message.Tokens fresh) {
    tokens = fresh;
    List.copyOf(agents.values()).forEach(fresh::sendOn);
  }

  void dump(String container) {
    ask(container, Message.Inspect.of("", Message.Inspect.Subject.THREADS), INSPECTION_WAIT)
        .thenAcceptAsync(
            answer -> events.accept(new Event.Dumped(container, answer.text())), thread);
  }

  CompletableFuture<Message.Answer> inspect(Message.Inspect request) {
    List<JobStatus.TaskStatus> tasks = requireNonNull(coordinator).status().tasks();
    return tasks.stream()
        .filter(task -> task.name().equals(request.task()))
        .findAny()
        .map(task -> ask(task.container(), request, INSPECTION_WAIT))
        .orElseGet(
            () ->
                refusal(
                    "The job has no task %s. It has %s."
                        .formatted(
                            request.task(),
                            tasks.stream()
                                .map(JobStatus.TaskStatus::name)
                                .collect(Collectors.joining(", ")))));
  }

  /** The ends of the tasks' logs, by task, from the agents that answer within a second. */
  CompletableFuture<Map<String, String>> lastLogs(List<JobStatus.TaskStatus> tasks) {
    int bytes = Math.min(LAST_LOG_BYTES, LAST_LOGS_BYTES / Math.max(1, tasks.size()));
    Map<String, CompletableFuture<Message.Answer>> asked = new LinkedHashMap<>();
    for (JobStatus.TaskStatus task : tasks) {
      asked.put(
          task.name(),
          ask(
              task.container(),
              new Message.Inspect(0, task.name(), Message.Inspect.Subject.LOGS, bytes),
              LAST_LOGS_WAIT));
    }
    return CompletableFuture.allOf(asked.values().toArray(CompletableFuture<?>[]::new))
        .thenApply(
            all ->
                new LinkedHashMap<>(
                    Maps.transformValues(
                        Maps.filterValues(asked, log -> log.join().ok()),
                        log -> log.join().text())));
  }

  void onTick() {
    long now = System.nanoTime();
    if (now - lastHeartbeat >= heartbeatEvery.toNanos()) {
      lastHeartbeat = now;
      List.copyOf(agents.values()).forEach(new Message.Heartbeat()::sendOn);
    }
    for (long id : List.copyOf(inspections.keySet())) {
      Inspection inspection = inspections.get(id);
      if (inspection != null && now - inspection.dueNanos() > 0) {
        inspections.remove(id);
        inspection
            .answer()
            .complete(new Message.Answer(0, false, "The task's agent did not answer."));
      }
    }
  }

  @Override
  public void onFrame(Link link, ByteBuf frame) {
    if (coordinator == null) {
      link.close();
      return;
    }
    Message message = Message.read(frame);
    String container = agents.inverse().get(link);
    if (message instanceof Message.AgentReport report) {
      onReport(link, report, container == null);
    } else if (container != null) {
      onAgentMessage(container, message);
    } else {
      onClientMessage(coordinator, link, message);
    }
  }

  @Override
  public void onClose(Link link) {
    String container = agents.inverse().remove(link);
    if (container != null && !ended) {
      LOG.info("Lost the link to the agent in {}.", container);
    }
    noteIfAllGone();
  }

  private void noteIfAllGone() {
    if (ended && agents.isEmpty()) {
      allGone.complete(true);
    }
  }

  private void onReport(Link link, Message.AgentReport report, boolean newLink) {
    Link old = newLink ? agents.put(report.container(), link) : null;
    if (old != null) {
      // If the closed link was in fact the newer one, the agent dials and reports again.
      old.close();
    }
    if (newLink) {
      LOG.info(
          "The agent of {} in {} has connected from {}.",
          report.task(),
          report.container(),
          link.remoteAddress());
    }
    if (newLink && tokens != null) {
      tokens.sendOn(link);
    }
    events.accept(new Event.Reported(report, newLink));
    if (ended) {
      dismiss(report.container());
    }
  }

  private void onAgentMessage(String container, Message message) {
    if (message instanceof Message.TaskHeartbeat heartbeat) {
      events.accept(new Event.HeartbeatReceived(container, heartbeat));
      return;
    }
    events.accept(new Event.AgentHeard(container));
    if (message instanceof Message.Reported reported) {
      events.accept(new Event.MetricsReported(reported.metrics()));
    } else if (message instanceof Message.Usage usage) {
      events.accept(new Event.Measured(container, usage));
    } else if (message instanceof Message.Output output) {
      events.accept(new Event.OutputWritten(output.text()));
    } else if (message instanceof Message.Answer answer) {
      Optional.ofNullable(inspections.remove(answer.id()))
          .ifPresent(asked -> asked.answer().complete(answer));
    }
  }

  private void onClientMessage(Coordinator job, Link client, Message message) {
    if (message instanceof Message.StatusQuery query) {
      new Message.StatusReply(job.status(), job.eventsAfter(query.eventsAfter())).sendOn(client);
    } else if (message instanceof Message.Scale scale) {
      Optional<String> refusal = job.refusalToScale(scale.workers());
      LOG.info("The client at {} asks for {} workers.", client.remoteAddress(), scale.workers());
      events.accept(new Event.ScaleAsked(scale.workers()));
      answer(
          client,
          refusal.isEmpty(),
          refusal.orElse("Scaling to " + HumanReadable.count(scale.workers(), "worker") + "."));
    } else if (message instanceof Message.Stop) {
      LOG.info("The client at {} asks the job to stop.", client.remoteAddress());
      events.accept(new Event.StopAsked());
      answer(client, true, "Stopping, after a checkpoint.");
    } else if (message instanceof Message.Inspect request) {
      inspect(request).thenAccept(got -> answer(client, got.ok(), got.text()));
    }
  }

  private CompletableFuture<Message.Answer> ask(
      @Nullable String container, Message.Inspect request, Duration timeout) {
    if (container == null || !agents.containsKey(container)) {
      return refusal(request.task() + " has no running container at the moment.");
    }
    Inspection inspection =
        new Inspection(System.nanoTime() + timeout.toNanos(), new CompletableFuture<>());
    inspections.put(++lastInspection, inspection);
    send(
        container,
        new Message.Inspect(lastInspection, request.task(), request.subject(), request.bytes()));
    return inspection.answer();
  }

  private static CompletableFuture<Message.Answer> refusal(String why) {
    return CompletableFuture.completedFuture(new Message.Answer(0, false, why));
  }

  private static void answer(Link client, boolean ok, String text) {
    new Message.Answer(0, ok, text).sendOn(client);
  }
}
