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
import org.jspecify.annotations.Nullable;

/**
 * The workers train their lanes, until a checkpoint holds every batch of every epoch or the job has
 * stopped early.
 *
 * @param judge null unless the master judges each epoch
 * @param next takes that checkpoint
 */
record TrainingPhase(
    CoordinatorContext context,
    LaneAssigner assigner,
    ServerGroup servers,
    ServerCheckpoints checkpoints,
    InputStatistics input,
    TrainingRules rules,
    @Nullable EarlyStopping judge,
    Function<CheckpointRef, Phase> next)
    implements Phase {
  @Override
  public Phase advance() {
    servers.reconcile();
    Schedule schedule = input.schedule();
    CheckpointRef last = checkpoints.lastOfThisGeneration();
    if (judge != null) {
      judge.advance();
      last = judge.isOver() ? judge.newest() : null;
    } else if (last != null && last.batches() < schedule.end() * schedule.lanes()) {
      last = null;
    }
    if (last == null) {
      return this;
    }
    List<Long> applied = last.rowsPerEpoch();
    int epochs =
        rules.mayConverge()
            ? applied.size()
            : last.scores().isEmpty() ? schedule.epochs() : last.scores().size();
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
    if (serving == null) {
      return new Assignment.Idle();
    }
    return judge == null
        ? new Assignment.Train(input.of(lanes), serving, input.schedule())
        : judge
            .assignmentOf(worker)
            .orElseGet(
                () ->
                    new Assignment.Train(
                        input.of(lanes), serving, input.schedule().upTo(judge.epoch())));
  }

  @Override
  public String activity() {
    if (servers.serving() == null) {
      return BuiltInJobDriver.LOADING;
    }
    if (judge != null && judge.isValidating()) {
      return "validating";
    }
    return servers.isFinished() ? "saving the last checkpoint" : "training";
  }
}
