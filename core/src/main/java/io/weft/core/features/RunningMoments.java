package io.weft.core.features;

/**
 * The count, mean and spread of some numbers, in a form that can be merged.
 *
 * @param squares the sum of their squared distances from their mean
 */
public record RunningMoments(long count, double mean, double squares) {
  public static final RunningMoments NONE = new RunningMoments(0, 0, 0);

  /** Chan's formula, which loses nothing to a mean that is far larger than the spread. */
  public RunningMoments plus(RunningMoments other) {
    if (count == 0 || other.count == 0) {
      return count == 0 ? other : this;
    }
    long all = count + other.count;
    double step = other.mean - mean;
    double share = (double) other.count / all;
    return new RunningMoments(
        all, mean + step * share, squares + other.squares + step * step * count * share);
  }

  /**
   * The scale that standardises these numbers. If all are equal the deviation is taken as 1, so
   * that they become 0.
   */
  public Encoding.Scale scale() {
    double deviation = count == 0 ? 0 : Math.sqrt(squares / count);
    return new Encoding.Scale(mean, deviation > 0 ? deviation : 1);
  }
}
