package io.weft.client.yarn;

import io.weft.client.cli.CommandException;
import io.weft.core.HumanReadable;
import io.weft.core.control.Role;
import io.weft.core.job.ContainerShape;
import io.weft.core.job.YarnResources;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.hadoop.yarn.api.records.Resource;

/**
 * The arithmetic of whether a job could ever be placed, were the cluster idle. It can prove
 * "never", but not "will fit". Immutable.
 *
 * @param maximum the largest container that the scheduler grants
 * @param stepMegabytes the scheduler rounds memory up to a multiple of this
 * @param countsCores whether cores limit what a node or a queue holds
 */
record ClusterCapacity(Resources maximum, int stepMegabytes, boolean countsCores) {
  /** An amount of each resource. */
  record Resources(long megabytes, long cores, long gpus) {
    static Resources of(Resource resource) {
      return new Resources(
          resource.getMemorySize(), resource.getVirtualCores(), YarnResources.gpusIn(resource));
    }

    static Resources sum(List<Resources> amounts) {
      return amounts.stream().reduce(new Resources(0, 0, 0), (sum, each) -> sum.plus(1, each));
    }

    Resources plus(long count, Resources each) {
      return new Resources(
          megabytes + count * each.megabytes, cores + count * each.cores, gpus + count * each.gpus);
    }

    @Override
    public String toString() {
      return HumanReadable.size(megabytes << 20)
          + ", "
          + HumanReadable.count(cores, "core")
          + (gpus > 0 ? ", " + HumanReadable.count(gpus, "GPU") : "");
    }
  }

  /**
   * Containers of one kind.
   *
   * @param role {@code worker}, {@code server} or {@code master}, as in the flags
   */
  record ContainerGroup(String role, int count, ContainerShape shape) {}

  /** The containers without which a job cannot start. */
  record RequiredContainers(ContainerGroup master, ContainerGroup servers, ContainerGroup workers) {
    /** Under a node label the master runs elsewhere, and so takes no room from the rest. */
    static RequiredContainers of(Settings settings) {
      int masters = settings.find(Options.NODE_LABEL).isPresent() ? 0 : 1;
      int servers = settings.get(Options.SERVERS);
      int workers = settings.get(Options.WORKERS).min();
      return new RequiredContainers(
          new ContainerGroup("master", masters, ContainerShape.ofMaster(settings)),
          new ContainerGroup("server", servers, ContainerShape.of(Role.SERVER, settings)),
          new ContainerGroup("worker", workers, ContainerShape.of(Role.WORKER, settings)));
    }

    List<ContainerGroup> groups() {
      return List.of(workers, servers, master);
    }
  }

  /**
   * The capacity if larger nodes were to join. For each resource, YARN reports the smaller of its
   * configured maximum and its largest node. So a maximum can rise, up to {@code configured}, only
   * if it now equals some node's size.
   */
  ClusterCapacity withLargerNodes(List<Resources> nodes, Resources configured) {
    ToLongFunction<ToLongFunction<Resources>> raised =
        amount -> {
          long now = amount.applyAsLong(maximum);
          return nodes.stream().mapToLong(amount).anyMatch(own -> own == now)
              ? Math.max(now, amount.applyAsLong(configured))
              : now;
        };
    return new ClusterCapacity(
        new Resources(
            raised.applyAsLong(Resources::megabytes),
            raised.applyAsLong(Resources::cores),
            raised.applyAsLong(Resources::gpus)),
        stepMegabytes,
        countsCores);
  }

  void checkMaximum(List<ContainerGroup> groups) {
    for (ContainerGroup group : groups) {
      ContainerShape shape = group.shape();
      String flag = "--" + group.role();
      if (shape.gpus() > maximum.gpus()) {
        throw tooLarge(flag + "-gpus", shape.gpus(), HumanReadable.count(maximum.gpus(), "GPU"));
      }
      if (shape.megabytes() > maximum.megabytes()) {
        throw tooLarge(flag + "-memory", shape.megabytes() + " MB", maximum.megabytes() + " MB");
      }
      if (shape.cores() > maximum.cores()) {
        throw tooLarge(
            flag + "-cores", shape.cores(), HumanReadable.count(maximum.cores(), "core"));
      }
    }
  }

  /**
   * Refuses a job that these nodes could not hold. With no nodes at all the job passes, since they
   * may be yet to start.
   */
  void checkNodes(RequiredContainers required, List<Resources> nodes) {
    if (nodes.isEmpty()) {
      return;
    }
    for (ContainerGroup group : required.groups()) {
      if (group.count() > 0 && nodes.stream().allMatch(node -> fit(node, granted(group)) == 0)) {
        Comparator<Resources> byGpus =
            Comparator.comparingLong(node -> Math.min(node.gpus(), group.shape().gpus()));
        Resources largest = Collections.max(nodes, byGpus.thenComparingLong(Resources::megabytes));
        throw CommandException.refused(
            "A %s needs %s, and no node has that much; the nearest has %s. Lower the --%s-* options."
                .formatted(group.role(), granted(group), largest, group.role()));
      }
    }
    long most = mostWorkers(required, nodes);
    if (most < required.workers().count()) {
      String holds =
          most < 0
              ? "not even the servers"
              : "at most " + HumanReadable.count(most, "such worker") + " beside the rest";
      String why =
          "the %s (%s in all) can hold %s"
              .formatted(HumanReadable.count(nodes.size(), "node"), Resources.sum(nodes), holds);
      throw neverFits(required, why, "");
    }
  }

  void checkQueue(RequiredContainers required, String queue, Resources limit) {
    Resources total = new Resources(0, 0, 0);
    for (ContainerGroup group : required.groups()) {
      total = total.plus(group.count(), granted(group));
    }
    // A queue reports zero for a resource whose limit it has not worked out.
    if (exceeds(total.megabytes(), limit.megabytes())
        || exceeds(total.gpus(), limit.gpus())
        || (countsCores && exceeds(total.cores(), limit.cores()))) {
      throw neverFits(
          required,
          "that is %s, and queue %s may use at most %s".formatted(total, queue, limit),
          ", or choose another --queue");
    }
  }

  /**
   * How many workers fit beside the servers and the master; -1 if not even those do. It stops
   * counting once there are enough. This is a knapsack over the nodes, where {@code most[m][s]} is
   * the most workers that the nodes so far can hold beside m masters and s servers.
   */
  private long mostWorkers(RequiredContainers required, List<Resources> nodes) {
    int masters = required.master().count();
    int servers = required.servers().count();
    Resources master = granted(required.master());
    Resources server = granted(required.servers());
    long[][] most = unreachable(masters, servers);
    most[0][0] = 0;
    for (Resources node : nodes) {
      long[][] next = unreachable(masters, servers);
      for (int m = 0; m <= Math.min(masters, fit(node, master)); m++) {
        Resources rest = node.plus(-m, master);
        for (int s = 0; s <= Math.min(servers, fit(rest, server)); s++) {
          extend(most, next, m, s, fit(rest.plus(-s, server), granted(required.workers())));
        }
      }
      most = next;
      if (most[masters][servers] >= required.workers().count()) {
        break;
      }
    }
    return most[masters][servers];
  }

  private static void extend(long[][] from, long[][] to, int masters, int servers, long workers) {
    for (int m = masters; m < to.length; m++) {
      for (int s = servers; s < to[m].length; s++) {
        long before = from[m - masters][s - servers];
        if (before >= 0) {
          to[m][s] = Math.max(to[m][s], before + workers);
        }
      }
    }
  }

  private static long[][] unreachable(int masters, int servers) {
    long[][] table = new long[masters + 1][servers + 1];
    for (long[] row : table) {
      Arrays.fill(row, -1);
    }
    return table;
  }

  private long fit(Resources free, Resources container) {
    long count = free.megabytes() / container.megabytes();
    if (countsCores) {
      count = Math.min(count, free.cores() / container.cores());
    }
    return container.gpus() == 0 ? count : Math.min(count, free.gpus() / container.gpus());
  }

  private Resources granted(ContainerGroup group) {
    ContainerShape shape = group.shape();
    long rounded = (shape.megabytes() + stepMegabytes - 1L) / stepMegabytes * stepMegabytes;
    return new Resources(Math.min(rounded, maximum.megabytes()), shape.cores(), shape.gpus());
  }

  private static boolean exceeds(long amount, long limit) {
    return limit > 0 && amount > limit;
  }

  private static CommandException tooLarge(String flag, Object asked, String limit) {
    return CommandException.refused(
        "%s is %s, but the largest container on this cluster has %s. Lower %s."
            .formatted(flag, asked, limit, flag));
  }

  private CommandException neverFits(RequiredContainers required, String why, String otherWayOut) {
    List<String> groups = new ArrayList<>();
    for (ContainerGroup group : required.groups()) {
      if (group.count() > 0) {
        groups.add(HumanReadable.count(group.count(), group.role()) + " (" + granted(group) + ")");
      }
    }
    return CommandException.refused(
        "The job can never start. It needs %s at once; %s. Lower --workers (MIN:MAX starts with MIN), --servers or their sizes%s."
            .formatted(String.join(", ", groups), why, otherWayOut));
  }
}
