package io.weft.am.coordinator.builtin;

import com.google.common.collect.Iterables;
import io.weft.am.coordinator.tasks.Task;
import io.weft.api.Target;
import io.weft.core.FatalException;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.status.JobEvent;
import io.weft.core.training.Encoding;
import io.weft.core.training.LaneProfile;
import io.weft.core.training.LaneRowCounts;
import java.util.List;

/** The workers sum up their parsed rows, from which the job's encoding is worked out. */
final class ProfilePhase implements Phase {
  private static final int CLASSES_NAMED = 12;

  private final PhaseContext parts;
  private final List<LaneRowCounts> lanes;
  private final LanePass<LaneProfile> pass;

  ProfilePhase(PhaseContext parts, List<LaneRowCounts> lanes) {
    this.parts = parts;
    this.lanes = lanes;
    this.pass = new LanePass<>(parts, LanePass.FEW_AT_ONCE);
  }

  @Override
  public Phase advance() {
    pass.results(PassResult.Profiled.class)
        .flatMap(result -> result.lanes().stream())
        .forEach(lane -> pass.put(lane.lane(), lane));
    if (!pass.isDone()) {
      return this;
    }
    try {
      Encoding encoding = Profiles.merge(parts.context().jobType(), pass.values());
      announce(encoding.classes());
      return new SurveyPhase(parts, encoding);
    } catch (FatalException e) {
      parts.context().fail(String.valueOf(e.getMessage()));
      return this;
    }
  }

  @Override
  public Assignment dutyOf(Task worker) {
    return pass.dutyOf(
        worker, due -> new Assignment.Profile(due.stream().map(lanes::get).toList()));
  }

  @Override
  public String activity() {
    return "reading the input";
  }

  private void announce(List<String> classes) {
    if (parts.context().jobType().target() == Target.BINARY) {
      parts
          .eventLog()
          .note(
              JobEvent.Type.PHASE,
              "The positive class is \"%s\", and the negative \"%s\"."
                  .formatted(classes.get(1), classes.get(0)));
    } else if (!classes.isEmpty()) {
      parts
          .eventLog()
          .note(
              JobEvent.Type.PHASE,
              "The %s classes are %s%s."
                  .formatted(
                      classes.size(),
                      String.join(", ", Iterables.limit(classes, CLASSES_NAMED)),
                      classes.size() > CLASSES_NAMED ? " and more" : ""));
    }
  }
}
