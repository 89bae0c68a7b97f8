package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.common.JobResult;
import io.weft.am.coordinator.common.StagedResult;
import io.weft.am.coordinator.metrics.ValidationMetrics;
import io.weft.am.coordinator.metrics.ValidationScore;
import io.weft.core.HumanReadable;
import io.weft.core.Json;
import io.weft.core.control.Assignment;
import io.weft.core.control.Role;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.status.ModelChoice;
import io.weft.core.status.Summary;
import io.weft.core.training.LaneRowCounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Drives {@code evaluate}. For each model in turn the workers survey the lanes, while any servers
 * load the model, and then go through a {@link FullValidation}. There are no checkpoints, so a new
 * master begins again.
 */
public final class EvaluationJobDriver extends BuiltInJobDriver {
  private final JobType.Evaluation job;
  private final ReadOnlyServers servers;

  /** Those of the models that are done. */
  private final List<ValidationScore> scores = new ArrayList<>();

  private Turn turn;

  /** The rows that the first model could read, in each block of each lane. */
  private List<List<Integer>> firstCounts = List.of();

  /** The work on one model. */
  private final class Turn implements FullValidation.Steps {
    final JobType.Evaluation.Measured model = job.models().get(scores.size());
    final List<LaneRowCounts> lanes = new ArrayList<>();
    final LanePass<?, ?> survey =
        new LanePass<>(
            assigner, LanePass.SURVEY, due -> step(new Assignment.Survey(due)), lanes::add);
    final FullValidation validation =
        new FullValidation(
            assigner,
            output,
            new ValidationMetrics(job.target(), model.classes(), model.label()),
            FullValidation.hasGroups(context.settings(), job.target()),
            this);
    boolean isSurveyed;

    Turn() {
      if (model.isServed()) {
        servers.load(model.name());
      }
    }

    @Override
    public Assignment validate(List<Integer> due, @Nullable String groupFolder) {
      return isLoading()
          ? new Assignment.Idle()
          : step(
              new Assignment.Validate(
                  due.stream().map(lanes::get).toList(),
                  model.isServed() ? servers.serving() : null,
                  model.name(),
                  true,
                  groupFolder));
    }

    @Override
    public Assignment measure(Assignment.MeasureGroups groups) {
      return step(groups);
    }

    boolean isLoading() {
      return model.isServed() && servers.serving() == null;
    }

    private Assignment step(Assignment step) {
      return new Assignment.Evaluate(model.name(), step);
    }
  }

  public EvaluationJobDriver(Dependencies dependencies, JobType.Evaluation job) {
    super(dependencies);
    this.job = job;
    servers = new ReadOnlyServers(context, registry);
    turn = new Turn();
  }

  @Override
  public boolean advance(boolean stopping) {
    assigner.reconcile(false);
    if (!turn.isSurveyed && turn.survey.collect()) {
      turn.isSurveyed = true;
      checkRows();
    }
    Optional<ValidationScore> score =
        turn.isSurveyed && !context.isDecided() ? turn.validation.collect() : Optional.empty();
    if (score.isPresent()) {
      scores.add(score.get());
      if (scores.size() < job.models().size()) {
        turn = new Turn();
      } else {
        succeed();
      }
    }
    return score.isPresent();
  }

  @Override
  public void order() {
    order(
        Role.WORKER,
        turn.isSurveyed ? turn.validation::assignmentOf : turn.survey::assignmentOf,
        null);
    order(Role.SERVER, servers::assignmentOf, null);
  }

  @Override
  public String activity() {
    return !turn.isSurveyed ? READING : turn.isLoading() ? LOADING : "validating";
  }

  @Override
  public double progress() {
    return Math.min(
        1,
        (scores.size() + (turn.survey.shareDone() + turn.validation.shareDone()) / 2)
            / job.models().size());
  }

  private void checkRows() {
    long bad = turn.lanes.stream().mapToLong(LaneRowCounts::badRows).sum();
    List<List<Integer>> counts = turn.lanes.stream().map(LaneRowCounts::validation).toList();
    if (scores.isEmpty()) {
      firstCounts = counts;
      turn.lanes.forEach(
          lane -> countBadRows(lane.badRows(), lane.firstBadRow(), lane.skippedLines()));
      checkBadRows();
    } else if (bad != badRows || (bad > 0 && !counts.equals(firstCounts))) {
      context.fail(
          "--model-dir cannot read %s and --against %s, so the two would not be measured on the"
              + " same rows. Mend those rows.",
          HumanReadable.count(badRows, "row"), HumanReadable.count(bad, "row"));
    }
    if (turn.lanes.stream().allMatch(lane -> lane.validationRows() == 0)) {
      context.fail("--input has no rows that can be scored.");
    }
  }

  /** On a tie the model of {@code --against} is the better, since it is the one in use. */
  private void succeed() {
    if (Set.of("rows", "groups").containsAll(scores.get(0).figures().keySet())) {
      context.fail("Every row of --input has the weight 0, so nothing was measured.");
      return;
    }
    ModelChoice first = job.models().get(0).saved();
    ModelChoice last = job.models().get(scores.size() - 1).saved();
    ModelChoice better = scores.get(0).loss() < scores.get(scores.size() - 1).loss() ? first : last;
    if (!scores.get(0).beatsConstant()) {
      context.warn("On these rows the model is no better than a constant.");
    }
    context.succeed(
        new JobResult(
            new StagedResult.Text(
                JobFiles.EVALUATION, JobFiles.BETTER_MODEL, Json.pretty(better) + "\n"),
            first.modelSha256(),
            scores.get(0).figures(),
            scores.size() == 1
                ? null
                : new Summary.Rival(last.modelDir(), last.modelSha256(), scores.get(1).figures()),
            better.modelDir(),
            List.of(turn.lanes.stream().mapToLong(LaneRowCounts::validationRows).sum()),
            badRows,
            skippedLines));
  }
}
