package io.weft.am.coordinator.driver;

import io.weft.am.coordinator.checkpoints.CheckpointCoordinator;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.InputStatistics;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.am.coordinator.tasks.RestartPolicy;
import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.TaskRegistry;
import io.weft.core.status.TrainingReport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes one kind of job from its start to its result, and works out every task's orders. The rest
 * of the master does not know what kind the job is.
 *
 * <p>Once the job has started, the coordinator calls {@link #advance} and then {@link #order} in
 * each turn. A driver ends the job through its {@code CoordinatorContext}. It never starts or
 * replaces a task: it works with those that run.
 */
public interface JobDriver {
  /**
   * The parts from which a driver is built. The driver gives each of its states only the parts that
   * the state needs.
   */
  record Dependencies(
      String application,
      CoordinatorContext context,
      TaskRegistry registry,
      RestartPolicy restartPolicy,
      CheckpointCoordinator checkpoints,
      OutputStagingFolder output,
      MasterSnapshot snapshot) {}

  /**
   * Takes in what the tasks have reported, and returns whether that was progress.
   *
   * @param stopping whether the job is to end as soon as {@link #isSavedSince} holds
   */
  boolean advance(boolean stopping);

  /** Sends the orders that have changed. */
  void order();

  /** What the job does now, for the status. */
  String activity();

  /**
   * Whether the work done by the given time is in a checkpoint, or there is nothing that a
   * checkpoint could save.
   */
  default boolean isSavedSince(long time) {
    return true;
  }

  /** Whether a task that was told to leave at the given time can now do so without loss. */
  default boolean mayLeave(Task task, long since) {
    return isSavedSince(since);
  }

  /** A task's heartbeat shows that it has worked. Returns whether that is progress for the job. */
  default boolean onWorked(Task task) {
    return true;
  }

  /** Whether what the servers of a generation have applied is how far the job has come. */
  default boolean isProgress(long generation) {
    return false;
  }

  /** Whether the job had been working, and is now recovering from a fault. */
  default boolean isRecovering() {
    return false;
  }

  /** The share of the job that is done, where no server counts batches. */
  default double progress() {
    return 0;
  }

  /** The number of epochs to train; 0 for a job that has no epochs. */
  default int epochs() {
    return 0;
  }

  /** Null unless Weft trains a model, and has read the input. */
  default @Nullable InputStatistics statistics() {
    return null;
  }

  /** Null unless Weft trains a model, and has read the input. */
  default @Nullable TrainingReport report() {
    return null;
  }

  /** Empty for a job that has no lanes. */
  default List<Integer> lanesOf(Task task) {
    return List.of();
  }

  /** A program's ranks in the task's container, as they are or last were. */
  default List<Integer> ranksOf(Task task) {
    return List.of();
  }

  /** The worker's speed as a share of the others': below 1 for a straggler, and otherwise 1. */
  default double speedOf(Task task) {
    return 1;
  }
}
