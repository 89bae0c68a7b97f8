package io.weft.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.JobStatus.CheckpointStatus;
import io.weft.core.status.JobStatus.TaskStatus;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.junit.Test;

public class FaultInjectorTest {
  private static final CheckpointStatus SAVED = new CheckpointStatus(1, "path", false);

  private final ByteArrayOutputStream said = new ByteArrayOutputStream();
  private final List<Long> killed = new ArrayList<>();

  @Test
  public void killsTheServerOnlyOnceTheWorkerIsBackAndTrainingHasMovedOn() {
    assertThat(
            run(
                killed::add,
                status(1, null, 10),
                status(2, SAVED, 10),
                status(3, SAVED, 10),
                status(4, SAVED, 11),
                status(4, SAVED, 11),
                status(5, SAVED, 11),
                status(6, SAVED, 11)))
        .isEmpty();

    assertThat(killed).containsExactly(10L, 20L);
    assertThat(said.toString(UTF_8).lines())
        .containsExactly(
            "==> Killed worker-1 (kill -9 10) in epoch 1, at step 2.",
            "==> Killed server-0 (kill -9 20) in epoch 1, at step 5.");
  }

  @Test
  public void triesAgainIfTheProcessHasGoneAndSaysWhichKillIsMissing() {
    assertThat(run(killed::add, status(1, null, 10))).get().asString().startsWith("Nothing was");
    assertThat(run(pid -> pid != 10 && killed.add(pid), status(1, SAVED, 10), status(2, SAVED, 11)))
        .get()
        .asString()
        .startsWith("No server was");
    assertThat(killed).containsExactly(11L);
  }

  private Optional<String> run(LongPredicate kill, JobStatus... statuses) {
    DemoCommentary commentary = new DemoCommentary(new PrintStream(said, true, UTF_8));
    return new FaultInjector(List.of(statuses).iterator(), kill, commentary).run();
  }

  private static JobStatus status(long step, CheckpointStatus checkpoint, long workerPid) {
    List<TaskStatus> tasks =
        List.of(task(FaultInjector.WORKER, workerPid), task(FaultInjector.SERVER, 20));
    return new JobStatus(
        "app",
        JobState.RUNNING,
        "",
        "",
        List.of(),
        0,
        1,
        1,
        step,
        null,
        0,
        null,
        Map.of(),
        checkpoint,
        null,
        tasks,
        null,
        List.of());
  }

  private static TaskStatus task(String name, long pid) {
    return new TaskStatus(
        name, JobState.RUNNING, "", "", 1L, pid, List.of(), List.of(), 0, 0, List.of(), List.of());
  }
}
