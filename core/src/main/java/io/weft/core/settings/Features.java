package io.weft.core.settings;

/** What a built-in model makes of a table's columns. */
public enum Features {
  /** All that may help: buckets, exact values and the calendar, beside clipped numbers. */
  AUTO("auto"),
  /** One feature for each column. */
  PLAIN("plain"),
  /**
   * The features, the order of rows and the size of steps of release 0.1.0. Its checkpoints hold no
   * encoding, so a job that resumes from one must work out the same one again.
   */
  FIRST_RELEASE("0.1.0");

  private final String word;

  Features(String word) {
    this.word = word;
  }

  @Override
  public String toString() {
    return word;
  }
}
