package io.weft.client.yarn;

import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.SpellingSuggestions;
import io.weft.client.yarn.ClusterCapacity.RequiredContainers;
import io.weft.client.yarn.ClusterCapacity.Resources;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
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
  private final RequiredContainers required;
  private final Optional<String> label;

  public ClusterCheck(YarnConnection yarn, ClientConfig config) {
    this.yarn = yarn;
    this.settings = config.settings();
    this.conf = config.conf();
    this.required = RequiredContainers.of(settings);
    this.label = settings.find(Options.NODE_LABEL);
  }

  /**
   * Checks the job, and returns a new application for it. Only with a new application does YARN say
   * how large a container may be, and it keeps nothing of one that is never submitted.
   */
  public ApplicationSubmissionContext createApplication() {
    List<ResourceTypeInfo> types = yarn.call(YarnClient::getResourceTypeInfo);
    if (settings.get(Options.WORKER_GPUS) > 0) {
      loadGpuType(types);
    }
    Optional<QueueInfo> queue = settings.find(Options.QUEUE).flatMap(this::leafQueue);
    label.ifPresent(this::checkLabel);
    YarnClientApplication application = yarn.call(YarnClient::createApplication);
    // A resource type beyond memory and cores works only under a calculator that counts every type,
    // cores included.
    boolean countsCores = types.size() > 2 || conf.get(CALCULATOR, "").contains("Dominant");
    Resource largest = application.getNewApplicationResponse().getMaximumResourceCapability();
    ClusterCapacity capacity =
        new ClusterCapacity(Resources.of(largest), stepMegabytes(), countsCores);
    List<NodeReport> nodes =
        yarn.call(
            client -> client.getNodeReports(NodeState.NEW, NodeState.RUNNING, NodeState.UNHEALTHY));
    // A job without a label may borrow labelled nodes, so its queue's limit on unlabelled nodes
    // does not bound it.
    boolean mayBorrow =
        label.isEmpty() && nodes.stream().anyMatch(node -> !labelsOf(node).isEmpty());
    Optional<QueueConfigurations> limits =
        queue
            .map(QueueInfo::getQueueConfigurations)
            .map(byLabel -> mayBorrow ? null : byLabel.get(label.orElse("")));
    try {
      checkPresentCluster(capacity, nodes, limits);
    } catch (CommandException tooSmall) {
      checkGrownCluster(capacity, nodes, limits);
      if (!settings.get(Options.WAIT_FOR_NODES)) {
        throw CommandException.refused(
            tooSmall.getMessage()
                + " If this cluster adds nodes on demand, give --wait-for-nodes.");
      }
    }
    return application.getApplicationSubmissionContext();
  }

  /** Refuses a job that today's nodes could not hold. */
  private void checkPresentCluster(
      ClusterCapacity capacity, List<NodeReport> nodes, Optional<QueueConfigurations> limits) {
    capacity.checkMaximum(required.groups());
    List<Resources> sizes =
        nodes.stream()
            .filter(node -> label.isEmpty() || labelsOf(node).contains(label.get()))
            .map(node -> Resources.of(node.getCapability()))
            .toList();
    capacity.checkNodes(required, sizes);
    checkQueue(capacity, limits.map(QueueConfigurations::getEffectiveMaxCapacity));
    limits
        .map(QueueConfigurations::getEffectiveMinCapacity)
        .filter(share -> settings.get(Options.WORKER_GPUS) > 0 && !sizes.isEmpty())
        .flatMap(
            share -> UserLimit.ask(yarn, conf, settings.get(Options.QUEUE), Resources.of(share)))
        .ifPresent(limit -> limit.check(required, Resources.sum(sizes), stepMegabytes()));
  }

  /** Refuses a job that no further nodes would help. */
  private void checkGrownCluster(
      ClusterCapacity present, List<NodeReport> nodes, Optional<QueueConfigurations> limits) {
    // The ResourceManager rejects an application whose master is too large at its submission.
    present.checkMaximum(List.of(required.master()));
    int any = Integer.MAX_VALUE;
    Resources configured =
        new Resources(
            siteValue(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB).orElse(any),
            siteValue(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_VCORES).orElse(any),
            any);
    List<Resources> sizes = nodes.stream().map(node -> Resources.of(node.getCapability())).toList();
    ClusterCapacity grown = present.withLargerNodes(sizes, configured);
    grown.checkMaximum(required.groups());
    // A queue has a configured maximum only if it is given as absolute amounts. A share of the
    // cluster grows with the cluster.
    checkQueue(grown, limits.map(QueueConfigurations::getConfiguredMaxCapacity));
  }

  private void checkQueue(ClusterCapacity capacity, Optional<Resource> limit) {
    limit.ifPresent(
        most -> capacity.checkQueue(required, settings.get(Options.QUEUE), Resources.of(most)));
  }

  private void loadGpuType(List<ResourceTypeInfo> types) {
    if (types.stream().noneMatch(type -> type.getName().equals(ResourceInformation.GPU_URI))) {
      throw CommandException.refused(
          "--worker-gpus is %d, but this cluster does not schedule GPUs: yarn.io/gpu is not among its yarn.resource-types. Have it added in resource-types.xml, or leave --worker-gpus out."
              .formatted(settings.get(Options.WORKER_GPUS)));
    }
    // Unless the GPU type is registered, this JVM sees no GPU in any report. The registered types
    // are static, and a ResourceManager in this JVM keeps its limits in them, so they are replaced
    // only if GPUs are missing.
    if (!ResourceUtils.getResourceTypes().containsKey(ResourceInformation.GPU_URI)) {
      ResourceUtils.reinitializeResources(types);
    }
  }

  /**
   * Looks a queue up, and refuses one that cannot take jobs. Empty if it does not exist but the
   * Fair scheduler may create it when the job arrives.
   */
  private Optional<QueueInfo> leafQueue(String name) {
    Optional<QueueInfo> queue = findQueue(name);
    if (queue.isPresent()) {
      requireOpen(name, queue.get());
    } else if (!isFair()) {
      throw badQueue(name, "does not exist", yarn.call(YarnClient::getAllQueues));
    }
    return queue;
  }

  private Optional<QueueInfo> findQueue(String name) {
    return yarn.call(client -> Optional.ofNullable(client.getQueueInfo(name)));
  }

  /**
   * Whether the cluster runs the Fair scheduler. Before Hadoop 3.4 a scheduler does not name
   * itself, but only the Capacity scheduler reports a queue's configurations.
   */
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

  private void checkLabel(String name) {
    List<String> labels =
        yarn.call(YarnClient::getClusterNodeLabels).stream().map(NodeLabel::getName).toList();
    if (!labels.contains(name)) {
      throw CommandException.refused(
          "--node-label %s is not a label of this cluster. %s"
              .formatted(name, choices(name, labels, "label")));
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

  /**
   * The multiple to which the scheduler rounds memory up, or 1 if this machine's configuration does
   * not say.
   */
  private int stepMegabytes() {
    boolean rounds = conf.get(YarnConfiguration.RM_SCHEDULER, "").endsWith("CapacityScheduler");
    return rounds ? siteValue(YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB).orElse(1) : 1;
  }

  /**
   * A scheduler's setting, if it is positive and the site has set it. A value from yarn-default.xml
   * is ignored, since the ResourceManager may have another.
   */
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
