package io.weft.data.columnar;

import io.weft.data.schema.Cell;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One leaf's typed values, for a page of rows. A row has one value of a leaf that is in no list,
 * and otherwise any number. The arrays grow and are reused. For one thread.
 */
public final class ValueVector {
  private static final byte NULL = 0;
  private static final byte WHOLE = 1;
  private static final byte DOUBLE = 2;
  private static final byte FLOAT = 3;
  private static final byte BOOLEAN = 4;
  private static final byte TEXT = 5;
  private static final byte OBJECT = 6;
  private static final byte TEXT_ID = 7;

  private int[] starts = new int[17];
  private byte[] kinds = new byte[16];

  /** A whole number, a double's bits, the two ends of a text, or a place in {@link #objects}. */
  private long[] values = new long[16];

  private final List<Object> objects = new ArrayList<>();
  private byte[] text = {};
  private int textBytes;
  private int rows;
  private int size;

  /** Keeps the JIT from dropping reads whose only use is to fill the cache. */
  @SuppressWarnings("unused")
  private int touched;

  public void addNull() {
    add(NULL, 0);
  }

  public void addWhole(long value) {
    add(WHOLE, value);
  }

  public void addDouble(double value) {
    add(DOUBLE, Double.doubleToRawLongBits(value));
  }

  public void addFloat(float value) {
    add(FLOAT, Double.doubleToRawLongBits(value));
  }

  public void addBoolean(boolean value) {
    add(BOOLEAN, value ? 1 : 0);
  }

  public void addText(byte[] bytes, int from, int length) {
    add(TEXT, keepText(bytes, from, length));
  }

  /**
   * Adds a text by its number in a dictionary. {@link #lookUpTextIds} must follow before any value
   * is read.
   */
  public void addTextId(int id) {
    add(TEXT_ID, id);
  }

  /**
   * Replaces each id by its text, which lies in {@code dictionary} from {@code starts[id]} to the
   * next start.
   */
  public void lookUpTextIds(byte[] dictionary, int[] textStarts) {
    int sum = 0;
    for (int at = 0; at < size && dictionary.length > 0; at++) {
      sum +=
          kinds[at] == TEXT_ID
              ? dictionary[Math.min(textStarts[(int) values[at]], dictionary.length - 1)]
              : 0;
    }
    touched = sum;
    for (int at = 0; at < size; at++) {
      if (kinds[at] == TEXT_ID) {
        int id = (int) values[at];
        kinds[at] = TEXT;
        values[at] = keepText(dictionary, textStarts[id], textStarts[id + 1] - textStarts[id]);
      }
    }
  }

  /** Adds a value of a class that {@link Cell#setObject} takes, such as a decimal or a time. */
  public void addObject(Object value) {
    add(OBJECT, objects.size());
    objects.add(value);
  }

  /** Makes a row of the values added since the row before. */
  public void endRow() {
    if (++rows == starts.length) {
      starts = Arrays.copyOf(starts, 2 * rows);
    }
    starts[rows] = size;
  }

  void clear() {
    rows = 0;
    size = 0;
    textBytes = 0;
    objects.clear();
  }

  int count(int row) {
    return starts[row + 1] - starts[row];
  }

  void get(int row, int item, Cell into) {
    int at = starts[row] + item;
    long value = values[at];
    switch (kinds[at]) {
      case WHOLE -> into.setWhole(value);
      case DOUBLE -> into.setDouble(Double.longBitsToDouble(value));
      case FLOAT -> into.setFloat((float) Double.longBitsToDouble(value));
      case BOOLEAN -> into.setBoolean(value == 1);
      case TEXT -> into.setText(text, (int) (value >>> Integer.SIZE), (int) value);
      case OBJECT -> into.setObject(objects.get((int) value));
      default -> into.setNull();
    }
  }

  /** Copies a text, and returns its two ends. */
  private long keepText(byte[] bytes, int from, int length) {
    if (text.length - textBytes < length) {
      text = Arrays.copyOf(text, Math.max(2 * text.length, Math.addExact(textBytes, length)));
    }
    System.arraycopy(bytes, from, text, textBytes, length);
    textBytes += length;
    return (long) (textBytes - length) << Integer.SIZE | textBytes;
  }

  private void add(byte kind, long value) {
    if (size == kinds.length) {
      kinds = Arrays.copyOf(kinds, 2 * size);
      values = Arrays.copyOf(values, 2 * size);
    }
    kinds[size] = kind;
    values[size++] = value;
  }
}
