package io.weft.client.yarn;

import io.weft.client.cli.CommandException;
import io.weft.client.cli.SpellingSuggestions;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.QueueConfigurations;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.QueueState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.api.records.ResourceTypeInfo;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.client.api.YarnClientApplication;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/**
 * Asks YARN what it has, and refuses a job that it could never run. With {@code --wait-for-nodes}
 * it refuses only what more or larger nodes could not run either.
 */
public final class ClusterCheck {
  private static final String CALCULATOR = "yarn.scheduler.capacity.resource-calculator";

  private final YarnConnection yarn;
  private final Settings settings;
  private final Configuration conf;

  public ClusterCheck(YarnConnection yarn, Settings settings, Configuration conf) {
    this.yarn = yarn;
    this.settings = settings;
    this.conf = conf;
  }

  /** Returns a new application for the job. YARN keeps nothing of one that is never submitted. */
  public YarnClientApplication admit() {
    List<ResourceTypeInfo> types = yarn.call(YarnClient::getResourceTypeInfo);
    if (settings.get(Options.WORKER_GPUS) > 0) {
      loadGpuType(types);
    }
    Optional<QueueInfo> queue = settings.find(Options.QUEUE).flatMap(this::leafQueue);
    Optional<String> label = settings.find(Options.NODE_LABEL);
    label.ifPresent(this::checkLabel);

    YarnClientApplication application = yarn.call(YarnClient::createApplication);
    // A third resource type works only under a calculator that weighs them all.
    boolean countsCores = types.size() > 2 || conf.get(CALCULATOR, "").contains("Dominant");
    ClusterCapacity capacity =
        new ClusterCapacity(
            ClusterCapacity.Resources.of(
                application.getNewApplicationResponse().getMaximumResourceCapability()),
            stepMegabytes(),
            countsCores);
    List<NodeReport> nodes =
        yarn.call(
            client -> client.getNodeReports(NodeState.NEW, NodeState.RUNNING, NodeState.UNHEALTHY));
    Optional<QueueConfigurations> limits = queue.flatMap(known -> limitsOf(known, label, nodes));
    try {
      checkPresentCluster(capacity, nodes, limits);
    } catch (CommandException tooSmall) {
      checkGrownCluster(capacity, nodes, limits);
      if (!settings.get(Options.WAIT_FOR_NODES)) {
        throw CommandException.refused(
            tooSmall.getMessage()
                + " If this cluster adds nodes on demand, give "
                + Options.WAIT_FOR_NODES.flag()
                + ".");
      }
    }
    return application;
  }

  /** A job without a label may borrow labelled nodes, beyond its queue's limit on the others. */
  private static Optional<QueueConfigurations> limitsOf(
      QueueInfo queue, Optional<String> label, List<NodeReport> nodes) {
    return Optional.ofNullable(queue.getQueueConfigurations())
        .filter(
            unused ->
                label.isPresent() || nodes.stream().allMatch(node -> labelsOf(node).isEmpty()))
        .map(byPartition -> byPartition.get(label.orElse("")));
  }

  /** Refuses a job that today's nodes could not hold. */
  private void checkPresentCluster(
      ClusterCapacity capacity, List<NodeReport> nodes, Optional<QueueConfigurations> limits) {
    ClusterCapacity.RequiredContainers required = ClusterCapacity.RequiredContainers.of(settings);
    capacity.checkMaximum(required.needs());
    Optional<String> label = settings.find(Options.NODE_LABEL);
    List<ClusterCapacity.Resources> rooms =
        nodes.stream()
            .filter(node -> label.isEmpty() || labelsOf(node).contains(label.get()))
            .map(node -> ClusterCapacity.Resources.of(node.getCapability()))
            .toList();
    capacity.checkNodes(required, rooms);
    limits
        .map(QueueConfigurations::getEffectiveMaxCapacity)
        .ifPresent(limit -> checkQueue(capacity, limit));
    limits
        .map(QueueConfigurations::getEffectiveMinCapacity)
        .filter(share -> settings.get(Options.WORKER_GPUS) > 0 && !rooms.isEmpty())
        .flatMap(
            share ->
                UserLimit.ask(
                    yarn, conf, settings.get(Options.QUEUE), ClusterCapacity.Resources.of(share)))
        .ifPresent(
            limit -> limit.check(required, ClusterCapacity.Resources.sum(rooms), stepMegabytes()));
  }

  /** Refuses a job that no further nodes would help. */
  private void checkGrownCluster(
      ClusterCapacity present, List<NodeReport> nodes, Optional<QueueConfigurations> limits) {
    ClusterCapacity.RequiredContainers required = ClusterCapacity.RequiredContainers.of(settings);
    // The ResourceManager rejects an application whose master is too large at its submission.
    present.checkMaximum(List.of(required.master()));
    ClusterCapacity grown =
        present.withLargerNodes(
            nodes.stream().map(node -> ClusterCapacity.Resources.of(node.getCapability())).toList(),
            new ClusterCapacity.Resources(
                siteValue(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB)
                    .orElse(Integer.MAX_VALUE),
                siteValue(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_VCORES)
                    .orElse(Integer.MAX_VALUE),
                Integer.MAX_VALUE));
    grown.checkMaximum(required.needs());
    // A queue has this limit only if it is given as amounts, and not as a share of the cluster.
    limits
        .map(QueueConfigurations::getConfiguredMaxCapacity)
        .ifPresent(limit -> checkQueue(grown, limit));
  }

  private void checkQueue(ClusterCapacity capacity, Resource limit) {
    capacity.checkQueue(
        ClusterCapacity.RequiredContainers.of(settings),
        settings.get(Options.QUEUE),
        ClusterCapacity.Resources.of(limit));
  }

  private void loadGpuType(List<ResourceTypeInfo> types) {
    if (types.stream().noneMatch(type -> type.getName().equals(ResourceInformation.GPU_URI))) {
      throw CommandException.refused(
          "--worker-gpus is %d, but this cluster does not schedule GPUs: yarn.io/gpu is not among its yarn.resource-types. Have it added in resource-types.xml, or leave --worker-gpus out."
              .formatted(settings.get(Options.WORKER_GPUS)));
    }
    // Without the type, this JVM sees no GPU in any report. The types are static, and a
    // ResourceManager in this JVM keeps its limits with them, so they are replaced only if need be.
    if (!ResourceUtils.getResourceTypes().containsKey(ResourceInformation.GPU_URI)) {
      ResourceUtils.reinitializeResources(types);
    }
  }

  /** Empty if the scheduler may make the queue when the job arrives. */
  private Optional<QueueInfo> leafQueue(String name) {
    Optional<QueueInfo> queue = findQueue(name);
    queue.ifPresent(found -> requireOpen(name, found));
    if (queue.isEmpty() && !isFair()) {
      throw badQueue(name, "does not exist", yarn.call(YarnClient::getAllQueues));
    }
    return queue;
  }

  private Optional<QueueInfo> findQueue(String name) {
    return yarn.call(client -> Optional.ofNullable(client.getQueueInfo(name)));
  }

  /** Before Hadoop 3.4 a scheduler does not name itself, but only Capacity reports these limits. */
  private boolean isFair() {
    return findQueue("root").filter(root -> root.getQueueConfigurations().isEmpty()).isPresent();
  }

  private void requireOpen(String name, QueueInfo queue) {
    List<QueueInfo> children = yarn.call(client -> client.getChildQueueInfos(name));
    if (!children.isEmpty()) {
      throw badQueue(name, "holds other queues, not jobs", children);
    }
    if (queue.getQueueState() == QueueState.STOPPED
        || queue.getQueueState() == QueueState.DRAINING) {
      throw badQueue(name, "is stopped", yarn.call(YarnClient::getAllQueues));
    }
  }

  private static CommandException badQueue(String name, String problem, List<QueueInfo> queues) {
    List<String> open =
        queues.stream()
            .filter(queue -> queue.getQueueState() == QueueState.RUNNING)
            .filter(queue -> queue.getChildQueues() == null || queue.getChildQueues().isEmpty())
            .map(QueueInfo::getQueueName)
            .toList();
    return CommandException.refused(
        "--queue %s %s. %s".formatted(name, problem, choices(name, open, "queue")));
  }

  private void checkLabel(String label) {
    List<String> labels =
        yarn.call(YarnClient::getClusterNodeLabels).stream().map(NodeLabel::getName).toList();
    if (!labels.contains(label)) {
      throw CommandException.refused(
          "--node-label %s is not a label of this cluster. %s"
              .formatted(label, choices(label, labels, "label")));
    }
  }

  private static String choices(String typed, List<String> names, String noun) {
    if (names.isEmpty()) {
      return "There is no " + noun + " to choose instead.";
    }
    return names.size() > 10
        ? "Did you mean " + SpellingSuggestions.nearest(typed, names) + "?"
        : "Choose from: " + String.join(", ", names) + ".";
  }

  /** The scheduler's rounding, as far as it is known here. */
  private int stepMegabytes() {
    boolean rounds = conf.get(YarnConfiguration.RM_SCHEDULER, "").endsWith("CapacityScheduler");
    return rounds ? siteValue(YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB).orElse(1) : 1;
  }

  /** A scheduler's positive setting, unless it is from yarn-default.xml, which is only a guess. */
  private Optional<Integer> siteValue(String key) {
    String[] sources = conf.getPropertySources(key);
    return sources == null || List.of(sources).contains("yarn-default.xml")
        ? Optional.empty()
        : Optional.of(conf.getInt(key, 0)).filter(value -> value > 0);
  }

  private static Set<String> labelsOf(NodeReport node) {
    return Objects.requireNonNullElse(node.getNodeLabels(), Set.of());
  }
}
