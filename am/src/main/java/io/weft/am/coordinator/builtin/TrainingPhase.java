package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.driver.InputStatistics;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.HumanReadable;
import io.weft.core.control.Assignment;
import io.weft.core.training.Encoding;
import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingMethod;
import java.util.Collections;
import java.util.List;

/** The workers train their lanes, until a checkpoint holds every batch of every epoch. */
final class TrainingPhase implements Phase {
  private final PhaseContext parts;
  private final InputStatistics statistics;

  TrainingPhase(PhaseContext parts, InputStatistics statistics) {
    this.parts = parts;
    this.statistics = statistics;
  }

  InputStatistics statistics() {
    return statistics;
  }

  @Override
  public Phase advance() {
    Assignment.Servers servers = parts.servers().serving();
    Checkpointing.Taken last = parts.checkpointing().last();
    Schedule schedule = statistics.schedule();
    if (servers == null
        || last == null
        || last.attempt().generation() != servers.generation()
        || last.checkpoint().batches() < schedule.end() * schedule.lanes()) {
      return this;
    }
    List<Long> applied = last.checkpoint().rowsPerEpoch();
    boolean mayEndEarly = parts.context().jobType().work() == TrainingMethod.PASSES;
    if (!applied.equals(
        Collections.nCopies(mayEndEarly ? applied.size() : schedule.epochs(), schedule.rows()))) {
      parts
          .context()
          .fail(
              "The input has %s, but the epochs applied %s. The checkpoints belong to other input; use --overwrite."
                  .formatted(HumanReadable.count(schedule.rows(), "row"), applied));
      return this;
    }
    return new ValidationPhase(parts, this, servers, last.checkpoint());
  }

  @Override
  public Assignment dutyOf(Task worker) {
    Assignment.Servers servers = parts.servers().serving();
    List<Integer> lanes = parts.assigner().lanesOf(worker);
    if (lanes.isEmpty()) {
      return new Assignment.Survey(parts.assigner().warmUpOf(worker));
    }
    return servers == null
        ? new Assignment.Idle()
        : new Assignment.Train(statistics.of(lanes), servers, statistics.schedule());
  }

  @Override
  public Encoding encoding() {
    return statistics.encoding();
  }

  @Override
  public String activity() {
    if (parts.servers().serving() == null) {
      return "loading the model into the servers";
    }
    return parts.servers().isFinished() ? "saving the last checkpoint" : "training";
  }
}
