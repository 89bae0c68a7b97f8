package io.weft.data.schema;

/** The items of a cell that holds a list, a map or a vector. Valid until the reader moves on. */
public interface Items {
  int count();

  void value(int item, Cell into);

  /** Whether each item has a key: a map's, or the index of a sparse vector's element. */
  boolean hasKeys();

  /** Only for items that {@linkplain #hasKeys have keys}. */
  void key(int item, Cell into);

  /** How many elements a list or vector has, counting those that a sparse one leaves out. */
  default int length() {
    return count();
  }
}
