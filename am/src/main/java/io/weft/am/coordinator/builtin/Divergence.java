package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.common.InputStatistics;
import io.weft.am.coordinator.metrics.ValidationScore;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells whether training has left a model worse than it began, although its loss is finite. */
final class Divergence {
  /** A loss that is this many times the starting loss has diverged. */
  private static final double FACTOR = 2;

  private Divergence() {}

  /**
   * The cause to fail the job with, if training diverged. A model that beats a constant on the
   * validation rows has not, whatever its losses were on the way.
   *
   * @param losses the mean training loss of each epoch, up to the one that would be published
   * @param knownLoss whether the loss is Weft's own log loss, or half the squared error of a
   *     standardised label
   */
  static Optional<String> of(
      List<Double> losses,
      boolean knownLoss,
      InputStatistics input,
      @Nullable ValidationScore score) {
    if (losses.isEmpty()
        || !input.target().hasLabel()
        || (score != null && score.beatsConstant())) {
      return Optional.empty();
    }
    double blank =
        input.target().hasClasses() ? StrictMath.log(input.encoding().classes().size()) : 0.5;
    double start = knownLoss ? blank : losses.get(0);
    double last = losses.get(losses.size() - 1);
    return start > 0 && last > FACTOR * start
        ? Optional.of(
            String.format(
                Locale.ROOT,
                "Training diverged: its loss is %.4g after epoch %s, where %s has %.4g. Lower"
                    + " --learning-rate; in async mode, use fewer workers or --mode sync.",
                last,
                losses.size(),
                knownLoss ? "a model that knows nothing" : "the first epoch",
                start))
        : Optional.empty();
  }
}
