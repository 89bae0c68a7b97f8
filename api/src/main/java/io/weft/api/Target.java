package io.weft.api;

/** What a row's label and a model's scores mean. */
public enum Target {
  /**
   * One of two classes, however the input spells them; the trainer sees 0 and 1. The score is the
   * log-odds of 1. Validation gives log loss, AUC and accuracy.
   */
  BINARY,

  /**
   * One of {@link Setup#classes} classes; the trainer sees its number, from 0. There is a score for
   * each class, and their softmax gives the probabilities. Validation gives log loss and accuracy.
   */
  MULTICLASS,

  /** Any finite number, which the score predicts. Validation gives the root mean squared error. */
  REGRESSION,

  /**
   * No label. The two scores are the number of the row's cluster and its squared distance from that
   * cluster's centre. Validation gives the sum of those distances, the inertia.
   */
  CLUSTER,

  /**
   * No label. The scores are the row's new coordinates and, last, the squared distance between the
   * row and what they give back. Validation gives the mean of that.
   */
  PROJECTION;

  /** Whether rows need a label. */
  public boolean hasLabel() {
    return hasClasses() || this == REGRESSION;
  }

  /** Whether a label names a class. */
  public boolean hasClasses() {
    return this == BINARY || this == MULTICLASS;
  }
}
