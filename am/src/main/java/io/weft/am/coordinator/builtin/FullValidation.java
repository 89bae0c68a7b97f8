package io.weft.am.coordinator.builtin;

import static java.util.Objects.requireNonNull;

import io.weft.am.coordinator.driver.OutputStagingFolder;
import io.weft.am.coordinator.metrics.ValidationMetrics;
import io.weft.am.coordinator.metrics.ValidationScore;
import io.weft.am.coordinator.tasks.Task;
import io.weft.api.Target;
import io.weft.core.control.Assignment;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.training.GroupScores;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Has a finished model scored on the validation rows, for every measure. With groups that takes a
 * second pass, which reads what the first has written to a staging folder. Training and {@code
 * evaluate} both end with it.
 */
final class FullValidation {
  /** How the workers are told to do a step with the model. */
  interface Steps {
    /** Idleness, while the model cannot be scored. */
    Assignment validate(List<Integer> lanes, @Nullable String groupFolder);

    default Assignment measure(Assignment.MeasureGroups groups) {
      return groups;
    }
  }

  private final OutputStagingFolder output;
  private final ValidationMetrics metrics;
  private final LanePass<?, ?> scoring;
  private final @Nullable LanePass<?, ?> measuring;
  private final List<GroupScores> files = new ArrayList<>();
  private boolean isScored;

  FullValidation(
      LaneAssigner assigner,
      OutputStagingFolder output,
      ValidationMetrics metrics,
      boolean hasGroups,
      Steps steps) {
    this.output = output;
    this.metrics = metrics;
    scoring =
        new LanePass<>(
            assigner,
            LanePass.VALIDATE_IN_FULL,
            lanes ->
                hasGroups && output.path() == null
                    ? new Assignment.Idle()
                    : steps.validate(lanes, hasGroups ? output.path() : null),
            metrics::addWeights,
            lane -> {
              metrics.add(lane);
              Optional.ofNullable(lane.groups()).ifPresent(files::add);
            });
    measuring =
        !hasGroups
            ? null
            : new LanePass<>(
                assigner,
                LanePass.MEASURE_GROUPS,
                buckets ->
                    steps.measure(
                        new Assignment.MeasureGroups(
                            buckets.stream()
                                .map(bucket -> GroupScores.bucket(bucket, files))
                                .toList(),
                            requireNonNull(output.path()))),
                metrics::add);
  }

  /** Whether a job with these settings measures the AUC within groups. */
  static boolean hasGroups(Settings settings, Target target) {
    return target == Target.BINARY && settings.has(Options.GROUP);
  }

  /**
   * Takes in the workers' results. It returns the score once that is known, and is not called
   * again.
   */
  Optional<ValidationScore> collect() {
    // Without groups the folder is asked for all the same, so that it is there for the result.
    output.request();
    isScored = scoring.collect();
    if (!isScored || (measuring != null && !measuring.collect())) {
      return Optional.empty();
    }
    if (measuring != null) {
      output.abandon();
    }
    return Optional.of(metrics.score());
  }

  Assignment assignmentOf(Task worker) {
    return (isScored && measuring != null ? measuring : scoring).assignmentOf(worker);
  }

  double shareDone() {
    return scoring.shareDone();
  }
}
