package io.weft.container;

import com.google.common.collect.Comparators;
import io.weft.container.host.ContainerEnvironment;
import io.weft.core.HumanReadable;
import io.weft.core.control.Failure;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.GpuStatus;
import io.weft.gpu.GpuException;
import io.weft.gpu.GpuLease;
import io.weft.gpu.GpuProbe;
import io.weft.gpu.GpuSelector;
import io.weft.gpu.NodeManagerAssignment;
import io.weft.gpu.NvidiaSmi;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The GPUs that every incarnation of a container's task will have. Safe for any thread. */
final class ContainerGpus {
  private static final Logger LOG = LoggerFactory.getLogger(ContainerGpus.class);
  private static final Duration LONGEST_PROBE = Duration.ofMinutes(1);

  /** A few probes must fit in the half of the start timeout within which an agent must register. */
  private static final int PROBES_IN_START_TIMEOUT = 8;

  private static final long MEASURE_SECONDS = 10;
  private static final long RENEW_HOURS = 1;

  /** Kept, because the garbage collector would free the devices. Null without GPUs. */
  private @Nullable GpuLease lease;

  private volatile Map<String, Long> usedBytes = Map.of();

  /** Blocks while they are chosen and checked, and returns their UUIDs. To be called first. */
  List<String> take(int count, Settings settings) throws GpuException {
    if (count == 0) {
      return List.of();
    }
    Duration deadline =
        Comparators.min(
            LONGEST_PROBE, settings.get(Options.START_TIMEOUT).dividedBy(PROBES_IN_START_TIMEOUT));
    GpuProbe probe =
        new GpuProbe(
            ContainerEnvironment.smallJava(),
            ContainerEnvironment.searchPath(
                "LD_LIBRARY_PATH", List.of(), settings.pairs(Options.ENV)),
            deadline);
    lease =
        new GpuSelector(probe, () -> assignment(deadline)).take(count, deadline.multipliedBy(2));
    for (GpuStatus gpu : statuses()) {
      LOG.info(
          "Took {}, a {} with {}.", gpu.uuid(), gpu.name(), HumanReadable.size(gpu.memoryBytes()));
    }
    return statuses().stream().map(GpuStatus::uuid).toList();
  }

  static Failure failureOf(GpuException e) {
    return new Failure(
        e.kind() == GpuException.Kind.BROKEN ? Failure.Kind.GPUS_BROKEN : Failure.Kind.GPUS_BUSY,
        "could not get its GPUs",
        String.valueOf(e.getMessage()));
  }

  /**
   * The GPUs that the NodeManager has assigned to this container. Empty if it cannot be asked, as
   * where it wants Kerberos; such a node most likely hides the other GPUs anyway.
   */
  private static Set<String> assignment(Duration deadline) {
    String node = ContainerEnvironment.webAddress().orElse(null);
    try {
      return node == null
          ? Set.of()
          : NodeManagerAssignment.of(node, ContainerEnvironment.container(), deadline);
    } catch (IOException e) {
      LOG.warn("The NodeManager does not say which GPUs are this container's: {}", e.toString());
      return Set.of();
    }
  }

  List<GpuStatus> statuses() {
    return lease == null
        ? List.of()
        : lease.gpus().stream()
            .map(
                gpu ->
                    new GpuStatus(
                        gpu.uuid(), gpu.name(), gpu.memoryBytes(), usedBytes.get(gpu.uuid())))
            .toList();
  }

  /** From now on the thread renews the lease, and says when the statuses have changed. */
  @SuppressWarnings("FutureReturnValueIgnored")
  void watch(ScheduledExecutorService thread, Runnable onChange) {
    GpuLease held = lease;
    if (held != null) {
      thread.scheduleWithFixedDelay(() -> renew(held), RENEW_HOURS, RENEW_HOURS, TimeUnit.HOURS);
      thread.scheduleWithFixedDelay(() -> measure(onChange), 0, MEASURE_SECONDS, TimeUnit.SECONDS);
    }
  }

  private static void renew(GpuLease held) {
    try {
      held.renew();
    } catch (IOException e) {
      LOG.warn("The GPUs' lock files could not be renewed.", e);
    }
  }

  private void measure(Runnable onChange) {
    List<GpuStatus> before = statuses();
    try {
      usedBytes = NvidiaSmi.usedBytes();
    } catch (IOException e) {
      usedBytes = Map.of();
      LOG.info("The GPUs' memory in use will not be shown: {}", e.getMessage());
      // This ends the schedule, so that hung processes cannot pile up.
      throw new UncheckedIOException(e);
    } finally {
      if (!statuses().equals(before)) {
        onChange.run();
      }
    }
  }
}
