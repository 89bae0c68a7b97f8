package io.weft.engine.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a model says of one row.
 *
 * @param label the likeliest class, as training spelled it; null for a model without classes
 * @param values for two classes, the positive one's probability; for more, each class's
 *     probability; for regression, the predicted number; for clustering, the cluster and the
 *     squared distance from its centre; for a projection, the new coordinates and the squared
 *     distance between the row and its reconstruction from them
 */
public record Prediction(@Nullable String label, List<Double> values) {
  /** The first of the values, which for most models is the only one. */
  public double value() {
    return values.get(0);
  }
}
