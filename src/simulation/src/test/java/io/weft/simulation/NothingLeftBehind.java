package io.weft.simulation;

import io.weft.am.coordinator.Action;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * The coordinator loses track of no container and no staged checkpoint, and no process outlives the
 * application.
 */
final class NothingLeftBehind implements Invariant {
  /** For so long a new master may still wait to hear which task a kept container runs. */
  private static final long REJOINING_TIME = 31_000;

  private final World world;

  NothingLeftBehind(World world) {
    this.world = world;
  }

  @Override
  public void onAction(Master master, Action action) {
    if (action instanceof Action.Finish finish
        && finish.outcome().summary().state() == JobState.SUCCEEDED) {
      Set<String> stray = new TreeSet<>(master.resources.held());
      finish.outcome().overview().status().tasks().stream()
          .map(JobStatus.TaskStatus::container)
          .filter(Objects::nonNull)
          .forEach(stray::remove);
      if (master.awake() < REJOINING_TIME) {
        stray.removeAll(master.resources.inherited());
      }
      require(stray.isEmpty(), "%s holds %s for no task", master.name, stray);
    }
  }

  @Override
  public void onClose(Master master) {
    // The end may cut one attempt short, and a removal is not tried twice.
    long pending =
        world.hdfs.staged.keySet().stream().filter(folder -> folder.contains("CHECKPOINT")).count();
    require(pending <= 1 + world.hdfs.failures(), "still staged: %s", world.hdfs.staged.keySet());
  }

  @Override
  public void onClearedUp() {
    List<String> living =
        world.living(Program.class).stream().map(program -> program.name).toList();
    require(living.isEmpty(), "still alive: %s", living);
    require(
        world.hdfs.staged.isEmpty() && world.hdfs.announced() == null, "staging was not removed");
  }
}
