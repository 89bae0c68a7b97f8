package io.weft.api;

/** What a row's label means. */
public enum Target {
  /**
   * One of two classes. The input may say 1 and 0, or +1 and -1; the trainer always sees 1 and 0.
   * Validation gives log loss, AUC and accuracy.
   */
  BINARY,

  /** Any finite number. Validation gives the root mean squared error. */
  REGRESSION
}
