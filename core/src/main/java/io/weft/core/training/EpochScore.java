package io.weft.core.training;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How the model did on the validation rows at the end of an epoch. It is stored in checkpoints, so
 * its components' names are part of that format.
 *
 * @param loss lower is better
 */
public record EpochScore(double loss) {
  /** An epoch improves on those before it only by lowering the loss by this share. */
  private static final double LEAST_GAIN = 1e-4;

  /** The epoch with the lowest loss, from 1. Of equal ones it is the first, and of none it is 0. */
  public static int best(List<EpochScore> scores) {
    return IntStream.range(0, scores.size())
            .boxed()
            .min(Comparator.comparingDouble(i -> scores.get(i).loss()))
            .orElse(-1)
        + 1;
  }

  /** Whether none of the last {@code patience} epochs has improved. Never, if that is 0. */
  public static boolean haveStalled(List<EpochScore> scores, int patience) {
    int improved = 0;
    for (int i = 1; i < scores.size(); i++) {
      double before = scores.get(improved).loss();
      improved = scores.get(i).loss() < before - LEAST_GAIN * Math.abs(before) ? i : improved;
    }
    return patience > 0 && scores.size() - 1 - improved >= patience;
  }
}
