package io.weft.models;

import io.weft.api.ColumnType;
import java.util.List;

/**
 * What a model is made for, apart from its parameters. {@link io.weft.api.Setup} says what each
 * component means.
 */
public record Shape(
    int classes,
    int columns,
    long features,
    double entriesPerRow,
    int threads,
    int gpus,
    OfTable table) {
  /** Stands in for input that has not been read yet, so that parameters can be checked. */
  public static final Shape UNKNOWN = new Shape(2, 1, 0, 1, 1, 0);

  /** What only a table has. */
  public record OfTable(List<String> names, List<ColumnType> types, int numbers, int labels) {}

  /** The shape of input with one label, whose columns have no names. */
  public Shape(
      int classes, int columns, long features, double entriesPerRow, int threads, int gpus) {
    this(
        classes,
        columns,
        features,
        entriesPerRow,
        threads,
        gpus,
        new OfTable(List.of(), List.of(), 0, 1));
  }
}
