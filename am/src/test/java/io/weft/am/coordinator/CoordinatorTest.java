package io.weft.am.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Clock;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.common.RecoveredState;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.control.TaskState;
import io.weft.core.job.JobType;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobStatus;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.Test;

/** What the kinds of job do without, and what reaches the master's log. */
public class CoordinatorTest implements Clock {
  private static final String CONTAINER = "container0";

  @Test
  public void aProgramStartsAndScalesWithNoLanes() {
    Coordinator coordinator = start(new JobType.Program(), "weft.framework", "pytorch");

    assertThat(coordinator.status().activity()).isEqualTo("preparing to start the program");
    assertThat(coordinator.status().epochs()).isZero();
    assertThat(coordinator.refusalToScale(100)).isEmpty();
    assertThat(coordinator.refusalToScale(0))
        .contains("A program can have from 1 to 4,096 workers.");
  }

  @Test
  public void aJobWithLanesHasNoMoreWorkersThanLanes() {
    Coordinator coordinator = start(new JobType.Prediction(), "weft.lanes", "4");

    assertThat(coordinator.refusalToScale(4)).isEmpty();
    assertThat(coordinator.refusalToScale(5).orElseThrow()).contains("4 lanes", "--lanes");
  }

  @Test
  public void aFailureAndTheDecisionsThatFollowAreLoggedInOrder() {
    Coordinator coordinator = start(new JobType.Prediction(), "weft.lanes", "4");

    List<Action> actions =
        coordinator.handle(
            new Event.ContainerEnded(CONTAINER, new Failure(Failure.Kind.CRASH, "was killed", "")));

    assertThat(actions)
        .filteredOn(Action.Log.class::isInstance)
        .extracting(log -> ((Action.Log) log).message())
        .containsExactly(
            "worker-0 on node0 was killed.",
            "worker-0 will run again in 0 ms, after 1 failure within an hour.",
            "Releasing container0, because worker-0 leaves it: it was killed.");
  }

  @Override
  public long awake() {
    return 0;
  }

  @Override
  public long wall() {
    return 0;
  }

  /** A job of one worker, whose process runs. */
  private Coordinator start(JobType type, String key, String value) {
    Coordinator coordinator =
        new Coordinator(
            "application",
            new JobStatus.MasterStatus("host", 1, 1),
            new Settings(Map.of("weft.workers", "1", "weft.servers", "0", key, value)),
            type,
            new RecoveredState(null, Map.of(), List.of()),
            this);
    coordinator.handle(new Event.Granted(CONTAINER, "node0", Role.WORKER));
    long incarnation =
        coordinator.handle(report(0, null)).stream()
            .filter(Action.Send.class::isInstance)
            .mapToLong(send -> ((Action.Send) send).orders().incarnation())
            .findAny()
            .orElseThrow();
    coordinator.handle(
        report(
            incarnation,
            type instanceof JobType.Program
                ? new TaskState.NoRun()
                : new TaskState.Worker(0, List.of(), null)));
    return coordinator;
  }

  private static Event report(long incarnation, @Nullable TaskState state) {
    return new Event.Reported(
        new Message.AgentReport(CONTAINER, "worker-0", 1, List.of(), incarnation, 2, state, null),
        false);
  }
}
