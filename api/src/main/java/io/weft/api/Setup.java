package io.weft.api;

import java.util.List;

/**
 * The job's {@code --param K=V} options, and what the first pass found in the input.
 *
 * <p>At submission {@link Learner#tables} is tried once before the input has been read, with 2
 * classes, 1 column and 0 features. A parameter that it does not read is refused at submission,
 * which catches misspellings.
 */
public interface Setup {
  /** A parameter as text. */
  String text(String name, String fallback);

  /**
   * A parameter as a whole number.
   *
   * @throws IllegalArgumentException if it is given and is not one
   */
  int integer(String name, int fallback);

  /**
   * A parameter as a finite number.
   *
   * @throws IllegalArgumentException if it is given and is not one
   */
  double number(String name, double fallback);

  /** The number of classes; 0 if the target has none. */
  int classes();

  /** The number of a table's columns that are features; 1 for LibSVM input. */
  int columns();

  /**
   * For a table the same as {@link #columns}, except that a vector counts once for each of its
   * elements; for LibSVM, the highest index in training plus one.
   */
  long features();

  /** The mean number of entries in a row, by which first weights can be scaled. */
  double entriesPerRow();

  /** How many threads the model may compute on. */
  int threads();

  /**
   * How many GPUs the model may compute on: those that CUDA shows this process. It is 0 at
   * submission and on the servers, so the tables must not depend on it.
   */
  int gpus();

  /**
   * The names of a table's features, in the order of {@link Batch#column}. Empty for LibSVM, and at
   * submission.
   */
  default List<String> columnNames() {
    return List.of();
  }

  /** The type of each of {@link #columnNames}. */
  default List<ColumnType> columnTypes() {
    return List.of();
  }

  /** How many of {@link Batch#numbers} a row has. */
  default int numbers() {
    return 0;
  }

  /** How many columns {@code --label} names. */
  default int labels() {
    return 1;
  }
}
