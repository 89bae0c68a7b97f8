package io.weft.api;

/** What a table's column holds. */
public enum ColumnType {
  NUMBER,
  CATEGORY,
  /** A date, a time of day or both. */
  TIME,
  CATEGORY_LIST,
  NUMBER_LIST,
  /** A number for each of some texts. */
  MAP,
  /** Spark ML's dense or sparse vector. */
  VECTOR
}
