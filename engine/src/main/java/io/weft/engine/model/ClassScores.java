package io.weft.engine.model;

/** Reads one row's scores for several classes, which start at index {@code at} of an array. */
public final class ClassScores {
  private ClassScores() {}

  /** The class with the highest score; on a tie, the first. */
  public static int best(float[] scores, int at, int classes) {
    int best = 0;
    for (int j = 1; j < classes; j++) {
      best = scores[at + j] > scores[at + best] ? j : best;
    }
    return best;
  }

  /**
   * The log-sum-exp of the scores. A score minus this is the logarithm of its class's probability.
   */
  public static double logSum(float[] scores, int at, int classes) {
    double highest = scores[at + best(scores, at, classes)];
    double sum = 0;
    for (int j = 0; j < classes; j++) {
      sum += StrictMath.exp(scores[at + j] - highest);
    }
    return highest + StrictMath.log(sum);
  }
}
