package io.weft.core.features;

import com.google.common.primitives.Ints;
import io.weft.core.settings.Features;
import java.util.Map;
import java.util.TreeMap;

/**
 * Chooses the scales of LibSVM's values and of a table's sparse entries.
 *
 * @param rows all the training rows
 */
record SparseScaleRules(FeatureRules rules, long rows) {
  /** A saved model adds up uncentred floats, which cannot resolve a smaller share of their size. */
  private static final double LEAST_DEVIATION = 1.0 / 4096;

  Recipe.SparseScales of(Map<Long, LaneProfile.Sums> byKey) {
    LaneProfile.Sums others = byKey.get(LaneProfile.OTHER_KEYS);
    // Without a pool of rare keys, every key of the training rows is known.
    int otherwise = others == null ? 0 : exponentOf(others.squares() / others.count());
    Map<Long, Integer> exponents = new TreeMap<>();
    Map<Long, Float> centres = new TreeMap<>();
    byKey.forEach(
        (key, values) -> {
          double mean = values.sum() / rows;
          double variance = Math.max(values.squares() / rows - mean * mean, 0);
          // Such a feature is in most rows, and would otherwise do mostly what the bias does.
          boolean isCentred =
              rules.mayCentre() && key != LaneProfile.OTHER_KEYS && mean * mean > variance;
          if (isCentred) {
            centres.put(key, (float) mean);
          }
          boolean isFlag = values.sum() == values.count() && values.squares() == values.count();
          double least = LEAST_DEVIATION * mean;
          int exponent =
              exponentOf(
                  isCentred && !isFlag
                      ? Math.max(variance, least * least)
                      : values.squares() / values.count());
          if (exponent != otherwise) {
            exponents.put(key, exponent);
          }
        });
    return new Recipe.SparseScales(exponents, otherwise, centres);
  }

  /**
   * The power of two that is nearest to the root of a mean square. The textbook's penalty is on the
   * weights of the file's own values, so plain features are never scaled up, which would weaken it.
   */
  private int exponentOf(double meanSquare) {
    return Ints.constrainToRange(
        Math.getExponent(Math.sqrt(2 * meanSquare)),
        rules.features() == Features.PLAIN ? 0 : -100,
        100);
  }
}
