package io.weft.am.coordinator.program;

import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.driver.JobDriver;
import io.weft.am.coordinator.driver.Succeeded;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.Role;
import io.weft.core.control.RunSpec;
import io.weft.core.control.TaskState;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** The course of a user's own program, through its scenes. */
public final class ProgramJobDriver implements JobDriver {
  private final ProgramContext program;

  /** Null until this master has looked whether an earlier one left the program running. */
  private @Nullable ProgramState state;

  public ProgramJobDriver(ProgramContext program) {
    this.program = program;
  }

  @Override
  public boolean advance() {
    ProgramState next = state == null ? adopt() : state;
    do {
      state = next;
      next = program.context.failure() == null ? state.advance() : state;
    } while (!next.equals(state));
    // A program that says nothing may well be at work. Its agents hold it to its deadlines.
    return state instanceof RunningProgram;
  }

  @Override
  public void order(boolean started) {
    Map<Task, Assignment> duties = new HashMap<>();
    for (RankAssignment assigned : program.seats) {
      if (state != null && !assigned.isLost()) {
        duties.put(assigned.task(), state.dutyOf(assigned));
      }
    }
    program
        .registry
        .all()
        .forEach(
            task ->
                program.registry.order(
                    task, duties.getOrDefault(task, new Assignment.Idle()), null));
  }

  @Override
  public @Nullable Succeeded success() {
    return state instanceof CollectingOutput delivering ? delivering.success() : null;
  }

  @Override
  public String activity() {
    return state == null ? "starting" : state.activity();
  }

  @Override
  public boolean isRecovering() {
    return program.hasRun
        && !(state instanceof RunningProgram || state instanceof CollectingOutput);
  }

  @Override
  public OptionalDouble progress() {
    return OptionalDouble.of(success() == null ? 0 : 1);
  }

  @Override
  public void onStopAsked() {
    program.stopping = true;
  }

  /**
   * Weft cannot make a program save, so a container that YARN wants waits for its next checkpoint.
   */
  @Override
  public boolean isSavedSince(long time) {
    return state == null
        || state instanceof WaitingForTasks
        || (!program.stopping && program.uploading.hasSavedSince(time));
  }

  @Override
  public boolean onFolderMade(long id, String folder) {
    return program.output.onMade(id, folder) || program.uploading.onFolderMade(id, folder);
  }

  @Override
  public void onCommitted(long id, CheckpointRef checkpoint) {
    program.uploading.onCommitted(id);
  }

  @Override
  public void onStorageFailed(long id, String reason) {
    program.output.onFailed(id, reason);
    program.uploading.onStorageFailed(id, reason);
  }

  /** Takes over the newest cast that the agents speak of, with its ranks as they say. */
  private ProgramState adopt() {
    ClusterSpec cluster =
        program.registry.all().stream()
            .map(Task::programState)
            .filter(Objects::nonNull)
            .flatMap(state -> state.stage().startedIn().stream())
            .max(Comparator.comparingLong(ClusterSpec::generation))
            .orElse(null);
    if (cluster == null) {
      return new WaitingForTasks(program, 0);
    }
    program.hasRun = true;
    for (Role role : List.of(Role.WORKER, Role.SERVER)) {
      for (int rank = 0; rank < cluster.of(role).size(); rank++) {
        program.seats.add(seatIn(cluster, role, rank));
      }
    }
    boolean halted =
        program.seats.stream().anyMatch(assigned -> assigned.hasEnded(ProgramExit.Kind.HALTED));
    boolean done =
        program.framework.firstWorkerDecides()
            ? program.seats.get(0).hasEnded(ProgramExit.Kind.DONE)
            : program.workers().stream()
                .allMatch(assigned -> assigned.hasEnded(ProgramExit.Kind.DONE));
    return halted && !done
        ? new StoppingProgram(program, cluster, List.of())
        : new RunningProgram(program, cluster);
  }

  /** A rank that no agent claims is a lost seat. In a plain program it is its namesake's. */
  private RankAssignment seatIn(ClusterSpec cluster, Role role, int rank) {
    List<Task> tasks = program.registry.of(role);
    for (Task task : tasks) {
      TaskState.Program state = task.programState();
      if (state != null
          && state.run().rank() == rank
          && state.stage().startedIn().filter(cluster::equals).isPresent()) {
        return new RankAssignment(task, task.incarnation(), state.run(), null);
      }
    }
    return new RankAssignment(
        tasks.get(Math.min(rank, tasks.size() - 1)), -1, new RunSpec(0, rank, 0, null, 0), null);
  }
}
