package io.weft.bench;

import com.google.common.math.Quantiles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** Repeated measurements of one thing. */
final class Samples {
  private final List<Double> values = new ArrayList<>();

  void add(double value) {
    values.add(value);
  }

  double median() {
    return Quantiles.median().compute(values);
  }

  /** Two cells of a table: the median, and the range. */
  String cells(String format) {
    return String.format(
        Locale.ROOT,
        format + " | " + format + " to " + format,
        median(),
        Collections.min(values),
        Collections.max(values));
  }
}
