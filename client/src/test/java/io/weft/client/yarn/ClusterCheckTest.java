package io.weft.client.yarn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.client.ClientFixture;
import io.weft.client.cli.CommandException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.QueueConfigurations;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.Records;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.Rule;
import org.junit.Test;

/** Clusters that grow. The largest container that {@link FakeYarn} reports has 8 GB. */
public class ClusterCheckTest {
  private static final String WAIT = "--wait-for-nodes";

  @Rule public final ClientFixture client = new ClientFixture();
  private final FakeYarn yarn = new FakeYarn();

  @Test
  public void aJobBeyondTodaysNodesNeedsTheOptionWhichTheRefusalNames() {
    refused("--workers", "40").hasMessageContainingAll("never start", WAIT);
    admit("--workers", "40", WAIT);
  }

  @Test
  public void aContainerBeyondTodaysLargestNodeMayWaitForALargerOne() {
    yarn.nodes = List.of(Resource.newInstance(8192, 4));
    refused("--worker-memory", "9g").hasMessageContainingAll("8192 MB", WAIT);
    admit("--worker-memory", "9g", WAIT);
  }

  @Test
  public void aContainerBeyondTheSchedulersOwnMaximumIsAlwaysRefused() {
    refused("--worker-memory", "9g").hasMessageNotContaining(WAIT);
    refused("--worker-memory", "9g", WAIT).hasMessageContaining("8192 MB");

    yarn.nodes = List.of(Resource.newInstance(8192, 4));
    client.conf.set("yarn.scheduler.maximum-allocation-mb", "10240");
    admit("--worker-memory", "10g", WAIT);
    refused("--worker-memory", "11g", WAIT).hasMessageContaining("10240 MB");
  }

  @Test
  public void theMasterMustBeWithinTodaysMaximum() {
    yarn.nodes = List.of(Resource.newInstance(8192, 4));
    refused("--master-memory", "9g", WAIT).hasMessageContaining("--master-memory is 9216 MB");
  }

  @Test
  public void aClusterWithNoNodeTakesWhatItsSchedulerAllows() {
    yarn.nodes = List.of();
    admit("--workers", "40");
    admit("--workers", "40", WAIT);
    refused("--worker-memory", "9g", WAIT).hasMessageContaining("8192 MB");
  }

  @Test
  public void aQueuesShareGrowsWithTheClusterAndAFixedAmountDoesNot() {
    QueueConfigurations limits = Records.newRecord(QueueConfigurations.class);
    limits.setEffectiveMaxCapacity(Resource.newInstance(4096, 4));
    limits.setConfiguredMaxCapacity(Resource.newInstance(0, 0));
    yarn.queueLimits = Map.of("", limits);
    refused("--queue=training", "--workers=8").hasMessageContainingAll("queue training", WAIT);
    admit("--queue=training", "--workers=8", WAIT);

    limits.setConfiguredMaxCapacity(Resource.newInstance(6144, 4));
    refused("--queue=training", "--workers=8", WAIT).hasMessageContaining("at most 6 GB");
  }

  private AbstractThrowableAssert<?, ?> refused(String... options) {
    return assertThatThrownBy(() -> admit(options)).isInstanceOf(CommandException.class);
  }

  private void admit(String... options) {
    assertThat(new ClusterCheck(yarn.connect(), client.config(options)).createApplication())
        .isNotNull();
  }
}
