package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.settings.Options;
import io.weft.core.training.LaneRowCounts;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * The workers parse their lanes and count the rows. Bad input fails the job here. It happens before
 * profiling, and again after it, when labels can be checked and so validation rows are read too.
 */
final class SurveyPhase implements Phase {
  private final CoordinatorContext context;
  private final boolean hasEncoding;
  private final Function<List<LaneRowCounts>, Phase> next;
  private final List<LaneRowCounts> lanes = new ArrayList<>();
  private final LanePass<LaneRowCounts> pass;

  SurveyPhase(
      CoordinatorContext context,
      LaneAssigner assigner,
      boolean hasEncoding,
      Function<List<LaneRowCounts>, Phase> next) {
    this.context = context;
    this.hasEncoding = hasEncoding;
    this.next = next;
    // All at once, so that one scan of a compressed file serves every lane of a worker.
    pass = new LanePass<>(assigner, Integer.MAX_VALUE, LaneRowCounts::lane, lanes::add);
  }

  @Override
  public Phase advance() {
    if (!pass.collect(PassResult.Surveyed.class, PassResult.Surveyed::lanes)) {
      return this;
    }
    boolean noRows = lanes.stream().allMatch(lane -> lane.trainingRows() == 0);
    if (hasEncoding || noRows) {
      BadRowCounter badRows = new BadRowCounter();
      lanes.forEach(lane -> badRows.add(lane.badRows(), lane.firstBadRow()));
      badRows.check(context);
    }
    if (noRows) {
      context.fail("--input has no rows that can be trained on.");
    } else if (hasEncoding
        && !context.settings().get(Options.VALIDATION).isEmpty()
        && lanes.stream().allMatch(lane -> lane.validationRows() == 0)) {
      context.fail("--validation has no rows that can be scored.");
    }
    return context.isDecided() ? this : next.apply(List.copyOf(lanes));
  }

  @Override
  public Assignment assignmentOf(Task worker) {
    return pass.assignmentOf(worker, Assignment.Survey::new);
  }

  @Override
  public String activity() {
    return "reading the input";
  }
}
