package io.weft.data.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;

/** How a table's features get their keys. A saved model says which it uses. */
public enum KeyScheme {
  /** A number's key is its field, and a category's is a hash that its column's place seeds. */
  PLACE,
  /** Every key is made from its column's name, so that a later job can gain a column. */
  NAME;

  private static final int MOST_DIGITS = 19;

  /**
   * The key that a parsed row holds for a category. By name it does not yet depend on the column.
   */
  public long ofCategory(int place, String category) {
    byte[] bytes = category.getBytes(UTF_8);
    return ofCategory(place, bytes, 0, bytes.length);
  }

  /**
   * By name, a whole number is its own key, whether it comes as a number or as its plain digits.
   */
  long ofCategory(int place, byte[] bytes, int from, int to) {
    if (this == NAME && to - from <= MOST_DIGITS + 1 && Decimal.isPlainWhole(bytes, from, to)) {
      if (to - from <= Long.BYTES) {
        return (long) Decimal.parseDouble(bytes, from, to);
      }
      Long whole = Longs.tryParse(new String(bytes, from, to - from, UTF_8));
      if (whole != null) {
        return whole;
      }
    }
    return Murmur3.hash(bytes, from, to, this == PLACE ? place : 0);
  }
}
