package io.weft.engine.model;

/** Reads one row's scores for several classes, which lie at {@code at}. */
public final class ClassScores {
  private ClassScores() {}

  /** The likeliest class; the first of equals. */
  public static int best(float[] scores, int at, int classes) {
    int best = 0;
    for (int j = 1; j < classes; j++) {
      best = scores[at + j] > scores[at + best] ? j : best;
    }
    return best;
  }

  /** What is taken from a score to give the logarithm of its class's probability. */
  public static double logSum(float[] scores, int at, int classes) {
    double highest = scores[at + best(scores, at, classes)];
    double sum = 0;
    for (int j = 0; j < classes; j++) {
      sum += StrictMath.exp(scores[at + j] - highest);
    }
    return highest + StrictMath.log(sum);
  }
}
