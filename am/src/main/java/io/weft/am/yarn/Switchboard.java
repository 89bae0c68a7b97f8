package io.weft.am.yarn;

import com.google.common.collect.BiMap;
import com.google.common.collect.HashBiMap;
import io.netty.buffer.ByteBuf;
import io.weft.am.coordinator.Coordinator;
import io.weft.am.coordinator.Event;
import io.weft.core.Words;
import io.weft.core.control.Message;
import io.weft.core.control.Pulses;
import io.weft.core.net.Link;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobStatus;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The master's end of every control link: agents' and the owner's client's. On the coordinator's
 * thread.
 */
final class Switchboard implements Link.Listener {
  private static final Duration INSPECTION_WAIT = Duration.ofSeconds(20);

  /** A question to an agent, and who wants the answer. */
  private record Inspection(long askedNanos, Consumer<Message.Answer> onAnswer) {}

  private final Consumer<Event> events;
  private final Duration heartbeatEvery;
  private final BiMap<String, Link> agents = HashBiMap.create();
  private final Map<Long, Inspection> inspections = new HashMap<>();
  private @Nullable Coordinator coordinator;
  private long lastInspection;
  private long lastHeartbeat = System.nanoTime();
  private boolean ended;

  Switchboard(Consumer<Event> events, Settings settings) {
    this.events = events;
    this.heartbeatEvery = Pulses.period(settings);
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

  void dismissAll() {
    ended = true;
    List.copyOf(agents.keySet()).forEach(this::dismiss);
  }

  void dump(String container) {
    inspect(
        container,
        "",
        Message.Inspect.Subject.THREADS,
        answer -> events.accept(new Event.Dumped(container, answer.text())));
  }

  void onTick() {
    long now = System.nanoTime();
    if (now - lastHeartbeat >= heartbeatEvery.toNanos()) {
      lastHeartbeat = now;
      List.copyOf(agents.values()).forEach(new Message.Heartbeat()::sendOn);
    }
    inspections
        .values()
        .removeIf(inspection -> now - inspection.askedNanos() > INSPECTION_WAIT.toNanos());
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
    agents.inverse().remove(link);
  }

  private void onReport(Link link, Message.AgentReport report, boolean newLink) {
    Link old = newLink ? agents.put(report.container(), link) : null;
    if (old != null) {
      // Should it be the newer of the two, the agent dials again and says it all once more.
      old.close();
    }
    events.accept(new Event.Reported(report, newLink));
    if (ended) {
      dismiss(report.container());
    }
  }

  private void onAgentMessage(String container, Message message) {
    if (message instanceof Message.Pulse pulse) {
      events.accept(new Event.Pulsed(container, pulse));
      return;
    }
    events.accept(new Event.Heard(container));
    if (message instanceof Message.Reported reported) {
      events.accept(new Event.Measured(reported.metrics()));
    } else if (message instanceof Message.Output output) {
      events.accept(new Event.Wrote(output.text()));
    } else if (message instanceof Message.Answer answer) {
      Optional.ofNullable(inspections.remove(answer.id()))
          .ifPresent(asked -> asked.onAnswer().accept(answer));
    }
  }

  private void onClientMessage(Coordinator job, Link client, Message message) {
    if (message instanceof Message.StatusQuery query) {
      new Message.StatusReply(job.status(), job.eventsAfter(query.eventsAfter())).sendOn(client);
    } else if (message instanceof Message.Scale scale) {
      Optional<String> refusal = job.refusalToScale(scale.workers());
      events.accept(new Event.ScaleAsked(scale.workers()));
      answer(
          client,
          refusal.isEmpty(),
          refusal.orElse("Scaling to " + Words.count(scale.workers(), "worker") + "."));
    } else if (message instanceof Message.Stop) {
      events.accept(new Event.StopAsked());
      answer(client, true, "Stopping, after a checkpoint.");
    } else if (message instanceof Message.Inspect request) {
      onInspect(job.status().tasks(), client, request);
    }
  }

  private void onInspect(List<JobStatus.TaskStatus> tasks, Link client, Message.Inspect request) {
    Optional<JobStatus.TaskStatus> task =
        tasks.stream().filter(each -> each.name().equals(request.task())).findAny();
    String container = task.map(JobStatus.TaskStatus::container).orElse(null);
    if (task.isEmpty()) {
      String names =
          tasks.stream().map(JobStatus.TaskStatus::name).collect(Collectors.joining(", "));
      answer(client, false, "The job has no task %s. It has %s.".formatted(request.task(), names));
    } else if (container == null || !agents.containsKey(container)) {
      answer(client, false, request.task() + " has no running container at the moment.");
    } else {
      inspect(
          container,
          request.task(),
          request.subject(),
          got -> answer(client, got.ok(), got.text()));
    }
  }

  private void inspect(
      String container,
      String task,
      Message.Inspect.Subject subject,
      Consumer<Message.Answer> onAnswer) {
    inspections.put(++lastInspection, new Inspection(System.nanoTime(), onAnswer));
    send(container, new Message.Inspect(lastInspection, task, subject));
  }

  private static void answer(Link client, boolean ok, String text) {
    new Message.Answer(0, ok, text).sendOn(client);
  }
}
