package io.weft.am.coordinator;

import io.weft.core.Words;
import io.weft.core.control.Duty;
import io.weft.core.control.Encoding;
import io.weft.core.control.Schedule;
import io.weft.core.control.Work;
import java.util.Collections;
import java.util.List;

/** The workers train their lanes, until a checkpoint holds every batch of every epoch. */
final class Training implements Phase {
  private final Parts parts;
  private final Census census;

  Training(Parts parts, Census census) {
    this.parts = parts;
    this.census = census;
  }

  Census census() {
    return census;
  }

  @Override
  public Phase advance() {
    Duty.Servers servers = parts.servers().serving();
    Checkpointing.Taken last = parts.checkpointing().last();
    Schedule schedule = census.schedule();
    if (servers == null
        || last == null
        || last.attempt().generation() != servers.generation()
        || last.checkpoint().batches() < schedule.end() * schedule.lanes()) {
      return this;
    }
    List<Long> applied = last.checkpoint().rowsPerEpoch();
    boolean mayEndEarly = parts.context().recipe().work() == Work.PASSES;
    if (!applied.equals(
        Collections.nCopies(mayEndEarly ? applied.size() : schedule.epochs(), schedule.rows()))) {
      parts
          .context()
          .fail(
              "The input has %s, but the epochs applied %s. The checkpoints belong to other input; use --overwrite."
                  .formatted(Words.count(schedule.rows(), "row"), applied));
      return this;
    }
    return new Validating(parts, this, servers, last.checkpoint());
  }

  @Override
  public Duty dutyOf(Task worker) {
    Duty.Servers servers = parts.servers().serving();
    List<Integer> lanes = parts.crew().lanesOf(worker);
    if (lanes.isEmpty()) {
      return new Duty.Survey(parts.crew().warmUpOf(worker));
    }
    return servers == null
        ? new Duty.Idle()
        : new Duty.Train(census.of(lanes), servers, census.schedule());
  }

  @Override
  public Encoding encoding() {
    return census.encoding();
  }

  @Override
  public String activity() {
    if (parts.servers().serving() == null) {
      return "loading the model into the servers";
    }
    return parts.servers().isFinished() ? "saving the last checkpoint" : "training";
  }
}
