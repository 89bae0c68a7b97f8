package io.weft.am.coordinator;

import java.util.List;

/** What a job that has succeeded has staged, to be published in its output folder. */
public sealed interface Product {
  /** A whole model folder. */
  record Model(String folder) implements Product {}

  /** Files of predictions, in the order of the input. */
  record Predictions(List<String> files) implements Product {}
}
