package io.weft.data.schema;

import java.util.Set;

/**
 * The type that a file declares for a column's values, as far as Spark tells types apart.
 * Predictions keep it for their ids.
 *
 * @param precision the bits of an integer, or the digits of a decimal
 * @param scale a decimal's digits after its point
 */
public record ValueType(Kind kind, int precision, int scale) {
  /** Also the type of a column that declares none, and of a list, a map or a time of day. */
  public static final ValueType TEXT = of(Kind.TEXT);

  /** The kinds of value. */
  public enum Kind {
    /** A column of nothing but nulls, as pyarrow writes it. */
    NULL,
    BOOLEAN,
    INTEGER,
    FLOAT,
    DOUBLE,
    DECIMAL,
    TEXT,
    BINARY,
    DATE,
    INSTANT,
    LOCAL_TIME
  }

  public static ValueType of(Kind kind) {
    return new ValueType(kind, 0, 0);
  }

  public static ValueType integer(int bits) {
    return new ValueType(Kind.INTEGER, bits, 0);
  }

  public static ValueType decimal(int precision, int scale) {
    return new ValueType(Kind.DECIMAL, precision, scale);
  }

  /** A type that holds the values of both, for a column whose files disagree. */
  public ValueType or(ValueType other) {
    if (kind == Kind.NULL || other.kind == Kind.NULL) {
      return kind == Kind.NULL ? other : this;
    }
    if (kind == other.kind) {
      int fraction = Math.max(scale, other.scale);
      return new ValueType(
          kind, Math.max(precision - scale, other.precision - other.scale) + fraction, fraction);
    }
    return Set.of(kind, other.kind).equals(Set.of(Kind.FLOAT, Kind.DOUBLE))
        ? of(Kind.DOUBLE)
        : TEXT;
  }
}
