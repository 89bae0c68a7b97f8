package io.weft.gpu;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a container's count of GPUs into devices that are its alone, and that work.
 *
 * <p>It lists the devices that the container may use, locks as many as it needs, and runs the
 * health check on each. A device that fails is left out and the choice is made again. Devices that
 * are only busy get more tries for a few seconds, since their last user may still be leaving. No
 * device is checked unless its lock is held, and a failure leaves none locked.
 *
 * <p>The agent makes one, and calls {@link #take} once before it starts a task. For one thread.
 */
public final class GpuSelector {
  private static final Logger LOG = LoggerFactory.getLogger(GpuSelector.class);

  /**
   * How long to wait for a busy device to become free. YARN grants a GPU again before its last user
   * has died, and the driver takes time to clear up.
   */
  private static final Duration SETTLING = Duration.ofSeconds(5);

  private static final Duration RETRY = Duration.ofMillis(500);

  private final Driver driver;
  private final Supplier<Set<String>> assignment;
  private final Path lockFolder;
  private final Duration settling;
  private final Map<Gpu, GpuException> rejected = new LinkedHashMap<>();

  /** {@code assignment} gives the UUIDs that the NodeManager has set aside, if it has. */
  public GpuSelector(GpuProbe probe, Supplier<Set<String>> assignment) {
    this(probe, assignment, GpuLease.NODE_FOLDER, SETTLING);
  }

  GpuSelector(Driver driver, Supplier<Set<String>> assignment, Path lockFolder, Duration settling) {
    this.driver = driver;
    this.assignment = assignment;
    this.lockFolder = lockFolder;
    this.settling = settling;
  }

  /**
   * Locks and checks {@code count} devices. It takes locks even where YARN isolates GPUs, because a
   * container cannot tell whether it is isolated.
   *
   * @param timeout after which no further device is tried
   * @throws GpuException with what is wrong with each device; then none is held
   */
  public GpuLease take(int count, Duration timeout) throws GpuException {
    long start = System.nanoTime();
    List<Gpu> allowed = allowed(count);
    OptionalLong foundBusy = OptionalLong.empty();
    while (true) {
      List<Gpu> untried = allowed.stream().filter(gpu -> !rejected.containsKey(gpu)).toList();
      if (allowed.size() - rejected.values().stream().filter(e -> !e.isBusy()).count() < count) {
        boolean silent =
            rejected.values().stream().anyMatch(e -> e.kind() == GpuException.Kind.SILENT);
        throw new GpuException(
            silent ? GpuException.Kind.SILENT : GpuException.Kind.BROKEN, reasons(""));
      }
      boolean late = hasPassed(timeout, start);
      String held = "";
      if (untried.size() >= count && !(late && !rejected.isEmpty())) {
        try {
          Optional<GpuLease> lease = keepIfHealthy(GpuLease.take(untried, count, lockFolder));
          if (lease.isPresent()) {
            return lease.get();
          }
          continue;
        } catch (GpuException e) {
          if (!e.isBusy()) {
            throw e;
          }
          held =
              "%s CUDA shows %s here; YARN must count no more."
                  .formatted(e.getMessage(), allowed.size());
        }
      }
      foundBusy = OptionalLong.of(foundBusy.orElseGet(System::nanoTime));
      if (late || hasPassed(settling, foundBusy.getAsLong())) {
        throw GpuException.busy(reasons(held));
      }
      LOG.info("Too few GPUs are free, so trying again shortly. {}", reasons(held));
      rejected.values().removeIf(GpuException::isBusy);
      LockSupport.parkNanos(RETRY.toNanos());
    }
  }

  private List<Gpu> allowed(int count) throws GpuException {
    List<Gpu> visible = driver.list();
    LOG.info("Choosing {} of the GPUs that CUDA shows: {}.", count, visible);
    if (visible.size() < count) {
      throw new GpuException(
          "YARN granted %s, and CUDA shows %s. Check the node's count of yarn.io/gpu, and any CUDA_VISIBLE_DEVICES that its containers inherit."
              .formatted(count, visible.size()));
    }
    // With no more than it was granted, the container has no choice to make.
    Set<String> assigned = visible.size() == count ? Set.of() : assignment.get();
    List<Gpu> allowed =
        visible.stream()
            .filter(gpu -> assigned.isEmpty() || assigned.contains(gpu.uuid()))
            .toList();
    LOG.info("GPUs assigned by the NodeManager: {}.", assigned.isEmpty() ? "none known" : assigned);
    if (allowed.size() < count) {
      throw new GpuException(
          "The NodeManager assigned %s, and CUDA shows only %s. Check any CUDA_VISIBLE_DEVICES that containers inherit."
              .formatted(new TreeSet<>(assigned), visible.stream().map(Gpu::uuid).toList()));
    }
    return allowed;
  }

  /** Devices are checked only under their locks, so that no other job's device gets a context. */
  private Optional<GpuLease> keepIfHealthy(GpuLease lease) {
    // A killed agent's lock is free a moment before its task has left the device.
    long start = System.nanoTime();
    while (driver.hasProcessOn(lease.gpus()) && !hasPassed(settling, start)) {
      LockSupport.parkNanos(RETRY.toNanos());
    }
    for (Gpu gpu : lease.gpus()) {
      try {
        driver.check(gpu);
      } catch (GpuException e) {
        LOG.warn("Passing over {}, which is {}: {}", gpu.uuid(), e.kind(), e.getMessage());
        rejected.put(gpu, e);
        lease.close();
        return Optional.empty();
      }
    }
    LOG.info("Locked and checked {}.", lease.gpus());
    return Optional.of(lease);
  }

  private String reasons(String last) {
    return Stream.concat(
            rejected.entrySet().stream()
                .map(each -> each.getKey().uuid() + ": " + each.getValue().getMessage()),
            Stream.of(last))
        .collect(joining(" "))
        .strip();
  }

  private static boolean hasPassed(Duration time, long sinceNanos) {
    return System.nanoTime() - sinceNanos >= time.toNanos();
  }
}
