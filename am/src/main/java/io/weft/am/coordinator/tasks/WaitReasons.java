package io.weft.am.coordinator.tasks;

import static io.weft.core.HumanReadable.count;
import static io.weft.core.HumanReadable.size;
import static io.weft.core.HumanReadable.time;

import com.google.common.collect.Iterables;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.Event;
import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import io.weft.core.job.ContainerShape;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Says in words why tasks are missing: for the status, for a container whose agent never registers,
 * and for a job that gives up waiting.
 */
public final class WaitReasons {
  private static final String UNREGISTERED_ADVICE =
      BlockedLinks.FIREWALL_ADVICE
          + " If the node is only slow to fetch the job's files, raise --start-timeout.";

  /** Most agents have registered long before this. */
  private static final Duration USUAL_LAUNCH = Duration.ofSeconds(30);

  private static final int MOST_NAMED = 5;

  /** What a task waits for, in the order in which the status tells of it. */
  private enum Wait {
    AGENT("has a container, and its node is fetching files or checking GPUs"),
    PROCESS("is starting its process"),
    MASTER("has yet to find the new master"),
    BACKOFF("pauses before another try");

    private final String words;

    Wait(String words) {
      this.words = words;
    }

    String sentenceFor(List<Task> tasks) {
      String others = tasks.size() == 1 ? "" : ", like " + count(tasks.size() - 1L, "other");
      return "%s %s%s.".formatted(tasks.get(0).name, words, others);
    }
  }

  private final CoordinatorContext context;
  private final TaskRegistry registry;
  private final NodeHealthTracker nodes;

  /** The tasks whose last container was given up unregistered, each with that container's host. */
  private final Map<Task, String> unregistered = new HashMap<>();

  /** The roles whose requests are too large for any live node, each with the reason in words. */
  private final Map<Role, String> tooLarge = new EnumMap<>(Role.class);

  private String master = "the master";
  private @Nullable ContainerShape headroom;

  WaitReasons(CoordinatorContext context, TaskRegistry registry, NodeHealthTracker nodes) {
    this.context = context;
    this.registry = registry;
    this.nodes = nodes;
  }

  /** Takes in an event, and ignores one that explains no wait. */
  void record(Event event, boolean started) {
    if (event instanceof Event.HeadroomReported room) {
      headroom = room.headroom();
    } else if (event instanceof Event.Registered registered) {
      master = "the master at " + registered.address();
    } else if (event instanceof Event.RequestTooLarge refused) {
      onTooLarge(refused.role(), refused.reason(), started);
    } else if (event instanceof Event.RequestAccepted it && tooLarge.remove(it.role()) != null) {
      String message =
          "A node is now large enough for a %s's container.".formatted(it.role().word());
      context.note(JobEvent.Type.RESCALE, message);
    }
  }

  void onRegistered(Task task) {
    unregistered.remove(task);
  }

  /** Notes that a task's container is given up unregistered, and returns the failure. */
  Failure onUnregistered(Task task, Duration limit, String flag) {
    unregistered.put(task, task.container().orElseThrow().host());
    String cause = "did not register within %s (%s)".formatted(time(limit), flag);
    String detail = "Its agent never reached %s. %s".formatted(master, UNREGISTERED_ADVICE);
    return new Failure(Failure.Kind.CRASH, cause, detail);
  }

  /** Whether the task's agent has had this long to register, and has not. */
  boolean isLate(Task task, Duration limit) {
    return task.lifecycle instanceof TaskLifecycle.Launching launching
        && context.hasPassed(limit, launching.since());
  }

  /** A sentence for each kind of wait; none if every task runs. */
  public List<String> describe() {
    List<String> reasons = new ArrayList<>();
    for (Role role : Role.values()) {
      List<Task> tasks = registry.of(role);
      long ungranted = tasks.stream().filter(task -> task.isDueForContainer(context.now())).count();
      if (ungranted > 0) {
        reasons.add(ungranted(role, ungranted));
      }
      Map<Wait, List<Task>> waiting = new EnumMap<>(Wait.class);
      for (Task task : tasks) {
        waitOf(task)
            .ifPresent(
                wait -> waiting.computeIfAbsent(wait, unused -> new ArrayList<>()).add(task));
      }
      waiting.forEach((wait, same) -> reasons.add(wait.sentenceFor(same)));
    }
    reasons.addAll(obstacles());
    String gpus = nodes.describeGpuFailures();
    if (!reasons.isEmpty() && !gpus.isEmpty()) {
      reasons.add("These nodes could not give the job their GPUs:" + gpus);
    }
    return reasons;
  }

  /** For a job that has waited too long: what stood in its way, or else what to try. */
  String explainTimeout() {
    String gpus = nodes.describeGpuFailures();
    List<String> reasons = obstacles();
    if (!gpus.isEmpty()) {
      reasons.add("These nodes could not give it their GPUs:" + gpus);
    }
    return reasons.isEmpty()
        ? "Ask for less, allow fewer with --workers MIN:MAX, or use a queue with room."
        : String.join(" ", reasons);
  }

  /**
   * Handles a request that is too large for every live node. The job waits, as it would for room in
   * its queue, if it has started, has had a container of this role, or has {@code
   * --wait-for-nodes}. Otherwise it fails at once.
   */
  private void onTooLarge(Role role, String yarnSays, boolean started) {
    String reason = "No live node is large enough for a %s's container.".formatted(role.word());
    boolean hasFitted =
        registry.of(role).stream().anyMatch(it -> it.container().isPresent() || it.restarts > 0);
    if (started || hasFitted || context.get(Options.WAIT_FOR_NODES)) {
      tooLarge.put(role, "%s YARN says: %s".formatted(reason, yarnSays));
      context.warn("%s The job asks again until there is one. YARN says: %s", reason, yarnSays);
    } else {
      context.fail(
          "%s Ask for less or, if the cluster adds nodes on demand, use --wait-for-nodes. YARN"
              + " says: %s",
          reason, yarnSays);
    }
  }

  /** What keeps tasks from the job, other than a lack of room or of GPUs. */
  private List<String> obstacles() {
    List<String> obstacles = new ArrayList<>();
    Set<String> hosts = new TreeSet<>();
    for (Task task : registry.all()) {
      Optional<Container> late = task.container().filter(unused -> isLate(task, USUAL_LAUNCH));
      late.map(Container::host)
          .or(() -> Optional.ofNullable(unregistered.get(task)))
          .ifPresent(hosts::add);
    }
    if (!hosts.isEmpty()) {
      int unnamed = hosts.size() - MOST_NAMED;
      String named = String.join(", ", Iterables.limit(hosts, MOST_NAMED));
      String others = unnamed > 0 ? " and " + count(unnamed, "other node") : "";
      obstacles.add(
          "YARN granted containers on %s%s, but they have not reached %s. %s"
              .formatted(named, others, master, UNREGISTERED_ADVICE));
    }
    for (Map.Entry<Role, String> role : tooLarge.entrySet()) {
      if (registry.of(role.getKey()).stream()
          .anyMatch(it -> it.lifecycle instanceof TaskLifecycle.Unplaced)) {
        obstacles.add(role.getValue());
      }
    }
    return obstacles;
  }

  /** Empty for a task that waits for nothing, or only for YARN. */
  private Optional<Wait> waitOf(Task task) {
    if (task.lifecycle instanceof TaskLifecycle.Launching) {
      return Optional.of(Wait.AGENT);
    } else if (task.lifecycle instanceof TaskLifecycle.Starting) {
      return Optional.of(Wait.PROCESS);
    } else if (task.lifecycle instanceof TaskLifecycle.Rejoining) {
      return Optional.of(Wait.MASTER);
    }
    boolean pauses =
        !task.isRunning() && !task.isRetired() && !task.isDueForContainer(context.now());
    return pauses ? Optional.of(Wait.BACKOFF) : Optional.empty();
  }

  private String ungranted(Role role, long missing) {
    ContainerShape shape = ContainerShape.of(role, context.settings());
    String containers = count(missing, role.word() + " container");
    String asked =
        "YARN has yet to grant %s (%s each).".formatted(containers, inWords(shape, shape));
    if (headroom == null) {
      return asked;
    }
    boolean fits = headroom.megabytes() >= shape.megabytes() && headroom.gpus() >= shape.gpus();
    String but = fits ? ", but so far no one node has had the room" : "";
    return "%s The queue has %s left for this job%s."
        .formatted(asked, inWords(headroom, shape), but);
  }

  private static String inWords(ContainerShape room, ContainerShape asked) {
    String gpus = asked.gpus() > 0 ? ", " + count(room.gpus(), "GPU") : "";
    return size((long) room.megabytes() << 20) + ", " + count(room.cores(), "core") + gpus;
  }
}
