package io.weft.engine.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a model says of one row.
 *
 * @param label the likeliest class, as training spelled it; null for a model without classes
 * @param values the positive class's probability; each class's probability; the predicted number;
 *     the cluster and the squared distance from its centre; or the new coordinates and the squared
 *     distance from what they give back
 */
public record Prediction(@Nullable String label, List<Double> values) {
  /** The first of the values, which for most models is the only one. */
  public double value() {
    return values.get(0);
  }
}
