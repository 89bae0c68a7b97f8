package io.weft.models;

/**
 * What a model is made for, apart from its parameters. {@link io.weft.api.Setup} says what each
 * component means.
 */
public record Shape(
    int classes, int columns, long features, double entriesPerRow, int threads, int gpus) {
  /** Stands in for input that has not been read yet, so that parameters can be checked. */
  public static final Shape UNKNOWN = new Shape(2, 1, 0, 1, 1, 0);
}
