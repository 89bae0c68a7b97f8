package io.weft.core.training;

/** The chance that a positive row outscores a negative one, counting a tie as half. */
public final class AucSum {
  private double positives;
  private double negatives;
  private double wins;

  /** Takes the weights of all rows of one score, which is above those before it. */
  public void add(double positive, double negative) {
    wins += positive * (negatives + negative / 2);
    positives += positive;
    negatives += negative;
  }

  /** NaN unless both classes have some weight. */
  public double auc() {
    return wins / (positives * negatives);
  }
}
