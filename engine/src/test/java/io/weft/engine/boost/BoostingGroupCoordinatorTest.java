package io.weft.engine.boost;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.FatalException;
import io.weft.core.net.Address;
import io.weft.core.net.Link;
import io.weft.core.settings.Settings;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.training.Schedule;
import io.weft.engine.aggregator.AggregationProtocol;
import io.weft.engine.aggregator.AggregatorMessage;
import io.weft.engine.aggregator.AggregatorState;
import io.weft.models.Shape;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.Test;

/** Where the aggregator puts XGBoost's tracker, and when it gives up. Nothing is dialled. */
public class BoostingGroupCoordinatorTest {
  private static final Link FROM_THIS_NODE = new MuteLink("127.0.1.1", "127.0.0.1");
  private static final Link FROM_ANOTHER_NODE = new MuteLink("192.0.2.1", "192.0.2.77");

  @Test
  public void theTrackerIsWhereAWorkerOnAnotherNodeReachedTheAggregator() {
    assertThat(BoostingGroupCoordinator.trackerAddress(List.of(FROM_THIS_NODE, FROM_ANOTHER_NODE)))
        .isEqualTo(FROM_ANOTHER_NODE.localAddress());
  }

  @Test
  public void aGroupOnOneNodeStaysOnLoopback() {
    assertThat(BoostingGroupCoordinator.trackerAddress(List.of(FROM_THIS_NODE, FROM_THIS_NODE)))
        .isEqualTo(FROM_THIS_NODE.localAddress());
  }

  @Test
  public void theLastTryWaitsForAMoveAndItsFailureNamesTheHosts() {
    AtomicLong nanos = new AtomicLong();
    BoostingGroupCoordinator coordinator =
        new BoostingGroupCoordinator(
            new TwoMembers(),
            new BoostedTrees(Map.of(), new Shape(2, 1, 1, 1, 1, 0)),
            "localhost",
            new Settings(Map.of()),
            new ProgressMonitor(nanos::get));
    try {
      for (int group = 1; group < 5; group++) {
        nanos.addAndGet(SECONDS.toNanos(1));
        breakGroup(coordinator, group);
      }
      // No group has formed yet, so none can break.
      nanos.addAndGet(SECONDS.toNanos(15));
      breakGroup(coordinator, 5);

      nanos.addAndGet(SECONDS.toNanos(1));
      assertThatThrownBy(() -> breakGroup(coordinator, 5))
          .isInstanceOf(FatalException.class)
          .hasMessageContaining("workers on node0, node1 lost touch 5 times");
    } finally {
      coordinator.close();
    }
  }

  private static void breakGroup(BoostingGroupCoordinator coordinator, int id) {
    coordinator.onTick();
    coordinator.onMessage(memberOf(0), new AggregatorMessage.Broken(id, "refused"), new byte[0]);
  }

  private static AggregationProtocol.Member memberOf(int lane) {
    return new AggregationProtocol.Member(
        new MuteLink("127.0.0.1", "127.0.0.1"), List.of(lane), 1, new Address("node" + lane, 7000));
  }

  private static final class TwoMembers implements AggregationProtocol.AggregatorContext {
    @Override
    public Schedule schedule() {
      return new Schedule(2, 1, 1, 2);
    }

    @Override
    public List<AggregationProtocol.Member> members() {
      return List.of(memberOf(0), memberOf(1));
    }

    @Override
    public AggregatorState state() {
      return new AggregatorState(new byte[0], List.of(), List.of(), List.of(), false);
    }

    @Override
    public void advance(AggregatorState next) {}
  }
}
