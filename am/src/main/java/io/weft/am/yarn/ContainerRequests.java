package io.weft.am.yarn;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.weft.am.coordinator.common.Event;
import io.weft.core.control.Role;
import io.weft.core.job.ContainerShape;
import io.weft.core.job.YarnResources;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;

/**
 * The job's outstanding requests for containers. The coordinator's thread sets them, and the
 * polling thread sends them.
 *
 * <p>The largest container that YARN allows depends on which nodes are live, and YARN refuses a
 * whole poll if any request in it is larger. Such requests are held back, so that the other polls
 * succeed, and are tried again one role at a time, so that a role that fits does not wait for one
 * that does not.
 */
final class ContainerRequests {
  /**
   * The pause before a refused request is sent again, since the ResourceManager logs each refusal.
   */
  private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);

  /**
   * The words by which Hadoop 3.1 to 3.5 say that a request is too large. The exception's own field
   * for the kind of refusal does not reach the client.
   */
  private static final String TOO_LARGE = "greater than maximum allowed allocation";

  private final ResourceManagerClient client;
  private final Settings settings;
  private final Consumer<Event> events;
  private final LongSupplier nanos;
  private final ListMultimap<Role, ContainerRequest> requests = ArrayListMultimap.create();

  // The polling thread alone uses these.
  private final Set<Role> heldBack = new LinkedHashSet<>();
  private final Set<Role> refused = EnumSet.noneOf(Role.class);
  private long refusedAt;

  ContainerRequests(
      ResourceManagerClient client, Settings settings, Consumer<Event> events, LongSupplier nanos) {
    this.client = client;
    this.settings = settings;
    this.events = events;
    this.nanos = nanos;
  }

  static Role roleOf(int priority) {
    return priority == priorityOf(Role.SERVER) ? Role.SERVER : Role.WORKER;
  }

  synchronized void set(Role role, int count) {
    List<ContainerRequest> outstanding = requests.get(role);
    while (outstanding.size() > count) {
      client.removeContainerRequest(outstanding.remove(0));
    }
    while (outstanding.size() < count) {
      ContainerRequest request =
          new ContainerRequest(
              YarnResources.of(ContainerShape.of(role, settings)),
              null,
              null,
              Priority.newInstance(priorityOf(role)),
              true,
              settings.find(Options.NODE_LABEL).orElse(null));
      client.addContainerRequest(request);
      outstanding.add(request);
    }
  }

  synchronized void onGranted(Role role) {
    set(role, Math.max(0, requests.get(role).size() - 1));
  }

  synchronized boolean isWaiting() {
    return !requests.isEmpty();
  }

  /** Polls the ResourceManager once. Empty if it refused the poll. */
  Optional<AllocateResponse> poll(float progress) throws IOException, YarnException {
    Optional<Role> retried =
        heldBack.stream()
            .filter(role -> nanos.getAsLong() - refusedAt >= RETRY_PAUSE.toNanos())
            .findFirst();
    retried.ifPresent(this::sendAgain);
    try {
      AllocateResponse response = client.allocate(progress);
      retried.filter(refused::remove).map(Event.RequestAccepted::new).ifPresent(events);
      return Optional.of(response);
    } catch (InvalidResourceRequestException e) {
      onRefused(String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
      return Optional.empty();
    }
  }

  private void onRefused(String why) {
    if (!why.contains(TOO_LARGE)) {
      events.accept(new Event.Aborted("YARN refused the job's containers: " + why));
      return;
    }
    refusedAt = nanos.getAsLong();
    Set<Integer> priorities = client.dropUnsentRequests();
    for (int priority : priorities) {
      Role role = roleOf(priority);
      heldBack.add(role);
      if (priorities.size() == 1 && refused.add(role)) {
        events.accept(new Event.RequestTooLarge(role, why));
      }
    }
  }

  /**
   * Makes Hadoop's client send a role's requests again. It sends their count only after a change,
   * so this raises the count and lowers it again.
   */
  private synchronized void sendAgain(Role role) {
    heldBack.remove(role);
    int count = requests.get(role).size();
    set(role, count + 1);
    set(role, count);
  }

  /** One priority for each shape. Servers come first, because a job can do without some workers. */
  private static int priorityOf(Role role) {
    return role == Role.SERVER ? 1 : 2;
  }
}
