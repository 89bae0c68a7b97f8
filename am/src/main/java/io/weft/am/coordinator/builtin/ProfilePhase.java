package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.FatalException;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.status.JobEvent;
import io.weft.core.training.Encoding;
import io.weft.core.training.LaneProfile;
import io.weft.core.training.LaneRowCounts;
import java.util.List;
import java.util.function.Function;

/** The workers sum up their parsed rows, from which the job's encoding is worked out. */
final class ProfilePhase implements Phase {
  private final CoordinatorContext context;
  private final List<LaneRowCounts> lanes;
  private final ProfileMerger merger;
  private final Function<Encoding, Phase> next;
  private final LanePass<LaneProfile> pass;

  ProfilePhase(
      CoordinatorContext context,
      LaneAssigner assigner,
      List<LaneRowCounts> lanes,
      ProfileMerger merger,
      Function<Encoding, Phase> next) {
    this.context = context;
    this.lanes = lanes;
    this.merger = merger;
    this.next = next;
    pass = new LanePass<>(assigner, LanePass.FEW_AT_ONCE, LaneProfile::lane, merger::add);
  }

  @Override
  public Phase advance() {
    if (!pass.collect(PassResult.Profiled.class, PassResult.Profiled::lanes)) {
      return this;
    }
    try {
      Encoding encoding = merger.encoding();
      if (!encoding.classes().isEmpty()) {
        context.note(JobEvent.Type.PHASE, "%s", merger.describe(encoding.classes()));
      }
      return next.apply(encoding);
    } catch (FatalException e) {
      context.fail("%s", e.getMessage());
      return this;
    }
  }

  @Override
  public Assignment assignmentOf(Task worker) {
    return pass.assignmentOf(
        worker, due -> new Assignment.Profile(due.stream().map(lanes::get).toList()));
  }

  @Override
  public String activity() {
    return "reading the input";
  }
}
