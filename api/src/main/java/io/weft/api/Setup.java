package io.weft.api;

/**
 * The job's {@code --param K=V} options. A parameter that {@link Trainer#tables} does not read is
 * refused at submission, which catches misspellings.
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
}
