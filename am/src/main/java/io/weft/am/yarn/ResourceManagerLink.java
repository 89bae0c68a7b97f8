package io.weft.am.yarn;

import com.google.common.base.Stopwatch;
import io.weft.am.coordinator.common.Event;
import io.weft.core.HumanReadable;
import io.weft.core.control.Role;
import io.weft.core.job.ContainerShape;
import io.weft.core.job.PollInterval;
import io.weft.core.job.YarnResources;
import io.weft.core.net.Address;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobState;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.PreemptionContainer;
import org.apache.hadoop.yarn.api.records.PreemptionMessage;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.apache.hadoop.yarn.webapp.util.WebAppUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks the ResourceManager for containers and gives them back.
 *
 * <p>The thread {@code resource-manager} polls YARN, and posts what it hears as events: grants,
 * ended containers, preemption notices, and changes in the cluster's size and free room. The
 * coordinator's thread calls the other methods, which only change what the next poll says and never
 * block. The maps that both threads use are concurrent.
 */
final class ResourceManagerLink {
  private static final Logger LOG = LoggerFactory.getLogger(ResourceManagerLink.class);
  private static final PollInterval POLL_WHILE_WAITING =
      new PollInterval(Duration.ofMillis(20), Duration.ofMillis(100));
  private static final Duration POLL = Duration.ofMillis(500);

  /** The CapacityScheduler's setting. Its constant is in a jar that a container need not have. */
  private static final String PREEMPTION_WAIT =
      "yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill";

  private static final long USUAL_PREEMPTION_WAIT_MILLIS = 15_000;

  private final ResourceManagerClient client = new ResourceManagerClient();
  private final Settings settings;
  private final Consumer<Event> events;
  private final boolean portInNodeName;
  private final Map<String, String> inherited = new LinkedHashMap<>();
  private final ContainerRequests requests;
  private final Map<String, Container> unlaunched = new ConcurrentHashMap<>();
  private final Map<ContainerId, Role> roles = new ConcurrentHashMap<>();
  private final Map<String, String> nodePages = new ConcurrentHashMap<>();
  private final String webScheme;
  private final Duration preemptionNotice;
  private final Semaphore pollNow = new Semaphore(0);

  private int nodes;
  private @Nullable Resource headroom;
  private volatile float progress;

  private volatile boolean ended;

  /** Registers this attempt. */
  ResourceManagerLink(
      Configuration conf, Settings settings, Address self, String pageUrl, Consumer<Event> events)
      throws IOException, YarnException {
    this.settings = settings;
    this.events = events;
    requests = new ContainerRequests(client, settings, events, System::nanoTime);
    portInNodeName =
        conf.getBoolean(
            YarnConfiguration.RM_SCHEDULER_INCLUDE_PORT_IN_NODE_NAME,
            YarnConfiguration.DEFAULT_RM_SCHEDULER_USE_PORT_FOR_NODE_NAME);
    preemptionNotice =
        Duration.ofMillis(conf.getLong(PREEMPTION_WAIT, USUAL_PREEMPTION_WAIT_MILLIS));
    client.init(conf);
    client.start();
    RegisterApplicationMasterResponse response =
        client.registerApplicationMaster(self.host(), self.port(), pageUrl);
    events.accept(new Event.Registered(self));
    webScheme = WebAppUtils.getHttpSchemePrefix(conf);
    // The node's own configuration need not name the resource types, such as GPUs, that the cluster
    // has.
    ResourceUtils.reinitializeResources(response.getResourceTypes());
    for (Container container : response.getContainersFromPreviousAttempts()) {
      inherited.put(container.getId().toString(), nodeOf(container));
      hold(container);
    }
    LOG.info(
        "Registered with the ResourceManager, as the master at {}. Containers kept from earlier"
            + " attempts: {}.",
        self,
        inherited);
  }

  /** The containers kept from earlier attempts, each with its node. */
  Map<String, String> inherited() {
    return inherited;
  }

  /** Starts polling. If YARN stops answering before the job has ended, that thread throws. */
  void start() {
    Thread poller = new Thread(this::poll, "resource-manager");
    poller.setDaemon(true);
    poller.start();
  }

  /** The URL of a container's logs on its NodeManager, but for the user's name at its end. */
  Optional<String> logsOf(String container) {
    return Optional.ofNullable(nodePages.get(container))
        .filter(node -> !node.endsWith(":0"))
        .map(node -> "%s%s/node/containerlogs/%s/".formatted(webScheme, node, container));
  }

  void setProgress(double share) {
    progress = (float) share;
  }

  void request(Role role, int count) {
    requests.set(role, count);
    if (count > 0) {
      LOG.info("Asking YARN for {} more.", HumanReadable.count(count, role.word() + " container"));
      pollNow.release();
    }
  }

  /** A granted container, for its launch. */
  Container take(String container) {
    return Objects.requireNonNull(unlaunched.remove(container));
  }

  void release(String container) {
    unlaunched.remove(container);
    ContainerId id = ContainerId.fromString(container);
    // Hadoop's client repeats a release until it hears that the container has ended. If it has
    // heard that already, it would repeat the release for ever.
    if (roles.containsKey(id)) {
      LOG.info("Giving {} back to YARN.", container);
      client.releaseAssignedContainer(id);
      pollNow.release();
    }
  }

  void blacklist(Set<String> wanted, Set<String> lifted) {
    LOG.info("Asking YARN to avoid the nodes {}, and no longer {}.", wanted, lifted);
    // The client changes the lists that it is given.
    client.updateBlacklist(new ArrayList<>(wanted), new ArrayList<>(lifted));
  }

  /** Blocks until YARN has recorded the end. It then ends every container. */
  void unregister(JobState state, String diagnostics) throws IOException, YarnException {
    unregister(state, diagnostics, null);
  }

  /** The same. From then on the tracking URL leads to {@code reportUrl}, if there is one. */
  void unregister(JobState state, String diagnostics, @Nullable String reportUrl)
      throws IOException, YarnException {
    ended = true;
    LOG.info("Telling YARN that the job has ended as {}.", state);
    FinalApplicationStatus status =
        switch (state) {
          case SUCCEEDED -> FinalApplicationStatus.SUCCEEDED;
          case STOPPED -> FinalApplicationStatus.KILLED;
          default -> FinalApplicationStatus.FAILED;
        };
    client.unregisterApplicationMaster(status, diagnostics, reportUrl);
  }

  private void poll() {
    try {
      Stopwatch waiting = Stopwatch.createStarted();
      while (!ended) {
        requests.poll(progress).ifPresent(this::deliver);
        Duration pause = requests.isWaiting() ? POLL_WHILE_WAITING.after(waiting.elapsed()) : POLL;
        if (pollNow.tryAcquire(pause.toMillis(), TimeUnit.MILLISECONDS)) {
          waiting.reset().start();
        }
        pollNow.drainPermits();
      }
    } catch (IOException | YarnException | InterruptedException e) {
      // Hadoop's client has retried already, so this attempt is over or YARN is gone for good.
      if (!ended) {
        throw new IllegalStateException("The ResourceManager no longer answers this master.", e);
      }
    }
  }

  private void deliver(AllocateResponse response) {
    if (response.getNumClusterNodes() != nodes) {
      nodes = response.getNumClusterNodes();
      events.accept(new Event.NodesCounted(nodes));
    }
    Resource room = response.getAvailableResources();
    if (room != null && !room.equals(headroom)) {
      headroom = room;
      events.accept(new Event.HeadroomReported(YarnResources.roomIn(room)));
    }
    for (Container late : response.getContainersFromPreviousAttempts()) {
      if (hold(late)) {
        events.accept(new Event.ContainerInherited(late.getId().toString(), nodeOf(late)));
      }
    }
    response.getAllocatedContainers().forEach(this::onGranted);
    for (ContainerStatus status : response.getCompletedContainersStatuses()) {
      Role role = roles.remove(status.getContainerId());
      nodePages.remove(status.getContainerId().toString());
      if (role != null) {
        LOG.info(
            "YARN says that {} has ended, with status {}: {}",
            status.getContainerId(),
            status.getExitStatus(),
            String.valueOf(status.getDiagnostics()).lines().findFirst().orElse(""));
        events.accept(
            new Event.ContainerEnded(
                status.getContainerId().toString(), ContainerExits.explain(status, role)));
      }
    }
    PreemptionMessage preemption = response.getPreemptionMessage();
    if (preemption != null && preemption.getContract() != null) {
      preemption.getContract().getContainers().forEach(this::onPreemptionNotice);
    }
    if (preemption != null && preemption.getStrictContract() != null) {
      preemption.getStrictContract().getContainers().forEach(this::onPreemptionNotice);
    }
  }

  private void onGranted(Container container) {
    Role role = roleOf(container);
    requests.onGranted(role);
    String id = container.getId().toString();
    LOG.info(
        "YARN granted {} on {} for a {}, with {}.",
        id,
        nodeOf(container),
        role.word(),
        container.getResource());
    unlaunched.put(id, container);
    hold(container);
    events.accept(judgeGrant(id, nodeOf(container), role, container.getResource(), settings));
  }

  /**
   * Turns a grant into an event, which fails the job if the container has too few GPUs. A scheduler
   * that does not know a resource type silently drops it from the request.
   */
  static Event judgeGrant(
      String container, String node, Role role, Resource granted, Settings settings) {
    int asked = ContainerShape.of(role, settings).gpus();
    long got = YarnResources.gpusIn(granted);
    return got >= asked
        ? new Event.Granted(container, node, role)
        : new Event.Aborted(
            "YARN granted a container with %s GPUs where %s were asked for. Its scheduler must know yarn.io/gpu and use the DominantResourceCalculator."
                .formatted(got, asked));
  }

  /** Returns whether the container is new to this master. */
  private boolean hold(Container container) {
    nodePages.put(container.getId().toString(), container.getNodeHttpAddress());
    return roles.put(container.getId(), roleOf(container)) == null;
  }

  private void onPreemptionNotice(PreemptionContainer container) {
    events.accept(new Event.PreemptionNoticed(container.getId().toString(), preemptionNotice));
  }

  private String nodeOf(Container container) {
    return portInNodeName ? container.getNodeId().toString() : container.getNodeId().getHost();
  }

  private static Role roleOf(Container container) {
    return ContainerRequests.roleOf(container.getPriority().getPriority());
  }
}
