package io.weft.local;

import java.io.IOException;
import java.util.Random;

/**
 * Made-up advert impressions in LibSVM. Each row has one value of each field, and is a click with
 * the chance that a hidden logistic model gives it. The seed decides everything. One thread.
 */
final class ClickLog {
  /** How many values each field has: advert, site, region, audience, hour, position, device. */
  private static final int[] FIELD_SIZES = {1000, 300, 50, 40, 24, 6, 4};

  private static final double BIAS = -2;
  private static final double WEIGHT_SPREAD = 0.6;

  private final Random random;
  private final double[][] weights = new double[FIELD_SIZES.length][];

  /**
   * What is known about some rows.
   *
   * @param trueLoss the hidden model's log loss on them, summed
   */
  record Sample(long rows, long clicks, double trueLoss) {
    Sample plus(Sample other) {
      return new Sample(rows + other.rows, clicks + other.clicks, trueLoss + other.trueLoss);
    }

    double clickRate() {
      return (double) clicks / rows;
    }

    double meanTrueLoss() {
      return trueLoss / rows;
    }

    /** The log loss of giving every row the same chance. */
    double meanLossOf(double guess) {
      return -clickRate() * Math.log(guess) - (1 - clickRate()) * Math.log(1 - guess);
    }
  }

  ClickLog(long seed) {
    random = new Random(seed);
    for (int field = 0; field < FIELD_SIZES.length; field++) {
      weights[field] = new double[FIELD_SIZES[field]];
      for (int value = 0; value < FIELD_SIZES[field]; value++) {
        weights[field][value] = WEIGHT_SPREAD * random.nextGaussian();
      }
    }
  }

  /** Writes the next rows. */
  Sample write(Appendable out, int rows) throws IOException {
    long clicks = 0;
    double loss = 0;
    StringBuilder features = new StringBuilder();
    for (int row = 0; row < rows; row++) {
      features.setLength(0);
      double chance = 1 / (1 + StrictMath.exp(-drawFeatures(features)));
      boolean click = random.nextDouble() < chance;
      clicks += click ? 1 : 0;
      loss -= Math.log(click ? chance : 1 - chance);
      out.append(click ? '1' : '0').append(features).append('\n');
    }
    return new Sample(rows, clicks, loss);
  }

  /**
   * Appends a random value of each field to {@code features}, and returns the hidden model's score
   * for that row.
   */
  private double drawFeatures(StringBuilder features) {
    double score = BIAS;
    int firstIndex = 1;
    for (double[] field : weights) {
      // Squared, so that a few values are common and most are rare.
      double draw = random.nextDouble();
      int value = (int) (draw * draw * field.length);
      features.append(' ').append(firstIndex + value).append(":1");
      score += field[value];
      firstIndex += field.length;
    }
    return score;
  }
}
