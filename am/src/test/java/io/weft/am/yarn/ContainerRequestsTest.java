package io.weft.am.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import io.weft.am.coordinator.common.Event;
import io.weft.core.control.Role;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.Records;
import org.junit.Before;
import org.junit.Test;

/** Hadoop's real client, against a ResourceManager whose largest allocation changes. */
public class ContainerRequestsTest {
  private static final String TOO_LARGE =
      "requested resource is greater than maximum allowed allocation";

  private final List<Event> events = new ArrayList<>();
  private final Map<Role, Integer> asked = new EnumMap<>(Role.class);
  private String refusal = TOO_LARGE;
  private int largestMegabytes = 2048;
  private long nanos;
  private ContainerRequests requests;

  @Before
  public void askForWorkersThatAreTooLarge() {
    ResourceManagerClient client =
        new ResourceManagerClient() {
          {
            rmClient =
                Reflection.newProxy(
                    ApplicationMasterProtocol.class,
                    (proxy, method, arguments) -> answer((AllocateRequest) arguments[0]));
          }
        };
    client.init(new YarnConfiguration());
    Settings settings =
        new Settings(Map.of("weft.worker-memory", "8g", "weft.server-memory", "1g"));
    requests = new ContainerRequests(client, settings, events::add, () -> nanos);
    requests.set(Role.SERVER, 1);
    requests.set(Role.WORKER, 3);
  }

  @Test
  public void whatFitsIsAskedForAndTheRestOnceANodeIsLargeEnough() throws Exception {
    assertThat(answersInPolls(100)).isGreaterThan(90);
    assertThat(asked).isEqualTo(Map.of(Role.SERVER, 1));
    assertThat(events).containsExactly(new Event.RequestTooLarge(Role.WORKER, TOO_LARGE));

    requests.set(Role.WORKER, 2);
    answersInPolls(2);
    largestMegabytes = 8192;
    answersInPolls(30);

    assertThat(asked).isEqualTo(Map.of(Role.SERVER, 1, Role.WORKER, 2));
    assertThat(events).hasSize(2).endsWith(new Event.RequestAccepted(Role.WORKER));
  }

  @Test
  public void anyOtherRefusalEndsTheJob() throws Exception {
    refusal = "The queue may not use that label";

    answersInPolls(1);

    assertThat(events)
        .containsExactly(new Event.Aborted("YARN refused the job's containers: " + refusal));
  }

  private int answersInPolls(int polls) throws IOException, YarnException {
    int answers = 0;
    for (int i = 0; i < polls; i++) {
      nanos += Duration.ofMillis(100).toNanos();
      answers += requests.poll(0).isPresent() ? 1 : 0;
    }
    return answers;
  }

  private AllocateResponse answer(AllocateRequest poll) throws InvalidResourceRequestException {
    if (poll.getAskList().stream()
        .anyMatch(ask -> ask.getCapability().getMemorySize() > largestMegabytes)) {
      throw new InvalidResourceRequestException(refusal + "\n\tat a stack");
    }
    for (ResourceRequest ask : poll.getAskList()) {
      asked.put(ContainerRequests.roleOf(ask.getPriority().getPriority()), ask.getNumContainers());
    }
    return Records.newRecord(AllocateResponse.class);
  }
}
