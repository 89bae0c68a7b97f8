package io.weft.data.columnar;

import io.weft.data.schema.ValueType;
import java.util.List;

/**
 * A field of a file's schema, whatever the format.
 *
 * @param children a struct's fields, a list's element, or a map's key and value
 * @param leaf for a value, the number by which its file knows it
 */
public record StoredField(
    String name, Shape shape, List<StoredField> children, int leaf, ValueType type) {
  /** What a field holds. The first five are values. */
  public enum Shape {
    WHOLE,
    REAL,
    TEXT,
    BOOLEAN,
    TIME,
    STRUCT,
    LIST,
    MAP,
    UNION
  }

  public static StoredField value(String name, Shape shape, int leaf, ValueType type) {
    return new StoredField(name, shape, List.of(), leaf, type);
  }

  public static StoredField nested(String name, Shape shape, List<StoredField> children) {
    return new StoredField(name, shape, children, -1, ValueType.TEXT);
  }

  boolean isValue() {
    return leaf >= 0;
  }
}
