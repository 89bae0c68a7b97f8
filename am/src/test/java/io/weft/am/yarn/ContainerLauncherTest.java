package io.weft.am.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.Event;
import io.weft.api.Target;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobSpec;
import io.weft.core.job.JobType;
import io.weft.core.job.Kerberos;
import io.weft.core.job.MasterAddress;
import io.weft.core.net.Address;
import io.weft.core.net.JobSecret;
import io.weft.core.training.TrainingMethod;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.client.api.NMTokenCache;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.rules.Timeout;

public class ContainerLauncherTest {
  @Rule public final Timeout neverHang = Timeout.seconds(60);
  @Rule public final TemporaryFolder staging = new TemporaryFolder();

  @Test
  public void aNodeThatNeverAnswersDelaysNoOtherLaunch() throws IOException {
    staging.newFile(JobFiles.SPEC);
    JobSpec job =
        new JobSpec(
            "",
            "",
            "",
            Map.of(),
            new JobType.Training(TrainingMethod.GRADIENT, Target.BINARY, null),
            List.of(),
            staging.getRoot().toURI().toString(),
            Map.of(),
            List.of(),
            List.of(),
            Map.of(),
            List.of(),
            List.of(),
            null,
            Map.of());
    Queue<Event> failures = new ConcurrentLinkedQueue<>();
    ContainerLauncher launcher =
        new ContainerLauncher(
            job,
            new YarnConfiguration(),
            new MasterAddress(1, new Address("localhost", 1)),
            JobSecret.random(),
            failures::add);

    try (ServerSocket frozen = node();
        ServerSocket healthy = node()) {
      launcher.launch(containerOn(frozen), "worker-0");
      try (Socket waiting = frozen.accept()) {
        launcher.launch(containerOn(healthy), "worker-1");
        try (Socket other = healthy.accept()) {
          assertThat(other.getInputStream().readNBytes(4))
              .isEqualTo(waiting.getInputStream().readNBytes(4))
              .asString()
              .isEqualTo("hrpc");
          assertThat(failures).as("the first launch is still under way").isEmpty();
        }
      }
    }
  }

  @Test
  public void containersStartWithTheTokensThatYarnRenewsForAsLongAsThoseLast() {
    Kerberos week = new Kerberos(List.of(), 0, Duration.ofDays(7).toMillis());

    assertThat(ContainerLauncher.startsWithSubmittedTokens(week, day(6))).isTrue();
    assertThat(ContainerLauncher.startsWithSubmittedTokens(week, day(7).minusSeconds(60)))
        .isFalse();
    assertThat(ContainerLauncher.startsWithSubmittedTokens(null, day(0))).isFalse();
  }

  private static Instant day(int number) {
    return Instant.EPOCH.plus(Duration.ofDays(number));
  }

  private static ServerSocket node() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  private static Container containerOn(ServerSocket node) {
    NodeId id = NodeId.newInstance("localhost", node.getLocalPort());
    NMTokenCache.setNMToken(
        id.toString(), Token.newInstance(new byte[0], "NMToken", new byte[1], id.toString()));
    return Container.newInstance(
        ContainerId.newContainerId(
            ApplicationAttemptId.newInstance(ApplicationId.newInstance(1, 1), 1), id.getPort()),
        id,
        "",
        Resource.newInstance(1, 1),
        Priority.UNDEFINED,
        null);
  }
}
