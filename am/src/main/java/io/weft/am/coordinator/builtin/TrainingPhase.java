package io.weft.am.coordinator.builtin;

import static io.weft.core.HumanReadable.count;

import io.weft.am.coordinator.common.CheckpointRef;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.InputStatistics;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import io.weft.core.training.Schedule;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/**
 * The workers train their lanes, until a checkpoint holds every batch of every epoch.
 *
 * @param next takes that checkpoint
 */
record TrainingPhase(
    CoordinatorContext context,
    LaneAssigner assigner,
    ServerGroup servers,
    ServerCheckpoints checkpoints,
    InputStatistics input,
    TrainingRules rules,
    Function<CheckpointRef, Phase> next)
    implements Phase {
  @Override
  public Phase advance() {
    servers.reconcile();
    CheckpointRef last = checkpoints.lastOfThisGeneration();
    Schedule schedule = input.schedule();
    if (last == null || last.batches() < schedule.end() * schedule.lanes()) {
      return this;
    }
    List<Long> applied = last.rowsPerEpoch();
    int epochs = rules.mayConverge() ? applied.size() : schedule.epochs();
    if (!applied.equals(Collections.nCopies(epochs, schedule.rows()))) {
      context.fail(
          "The input has %s, but the epochs applied %s. The checkpoints belong to other input; use"
              + " --overwrite.",
          count(schedule.rows(), "row"), applied);
      return this;
    }
    return next.apply(last);
  }

  @Override
  public Assignment assignmentOf(Task worker) {
    Assignment.Servers serving = servers.serving();
    List<Integer> lanes = assigner.lanesOf(worker);
    if (lanes.isEmpty()) {
      return new Assignment.Survey(assigner.warmUpOf(worker));
    }
    return serving == null
        ? new Assignment.Idle()
        : new Assignment.Train(input.of(lanes), serving, input.schedule());
  }

  @Override
  public String activity() {
    if (servers.serving() == null) {
      return "loading the model into the servers";
    }
    return servers.isFinished() ? "saving the last checkpoint" : "training";
  }
}
