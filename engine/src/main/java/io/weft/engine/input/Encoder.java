package io.weft.engine.input;

import io.weft.core.training.Encoding;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns rows as they were read into rows as one model sees them. Immutable. */
public final class Encoder {
  /** What becomes of a table's cells. LibSVM's entries are passed on as they are. */
  public enum Style {
    /**
     * Numbers are standardised, and each category is a feature of its own. A missing number is left
     * out, which has the same effect as giving it its column's mean. Keys that training did not see
     * are kept.
     */
    STANDARDISED,
    /** Numbers stay as they are, and a missing one becomes its column's mean. */
    IMPUTED,
    /**
     * Numbers stay as they are, and a category becomes its index in its column's list of
     * categories. A category that training did not see counts as missing.
     */
    NUMBERED
  }

  private final Style style;
  private final Encoding encoding;
  private final Encoding.Scale[] scales;
  private final boolean[] categorical;

  /** Each category's number, by its key. */
  private final Map<Long, Integer> numbers = new HashMap<>();

  public Encoder(Style style, Schema schema, Encoding encoding) {
    this.style = style;
    this.encoding = encoding;
    scales = encoding.columns().toArray(Encoding.Scale[]::new);
    categorical = new boolean[scales.length];
    for (int column = 0; column < scales.length; column++) {
      categorical[column] = schema.columns().get(column).categorical();
    }
    for (int column = 0; column < encoding.categories().size(); column++) {
      List<String> categories = encoding.categories().get(column);
      for (int number = 0; number < categories.size(); number++) {
        numbers.put(Schema.keyOf(column, categories.get(number)), number);
      }
    }
  }

  /** Whether {@link #encode} would only copy. */
  boolean changesNothing() {
    return style == Style.STANDARDISED
        && scales.length == 0
        && encoding.label().equals(Encoding.Scale.NONE);
  }

  /** Replaces what {@code into} holds. */
  public void encode(Rows raw, Rows into) {
    into.clear();
    for (int row = 0; row < raw.size(); row++) {
      if (scales.length == 0) {
        copy(raw, row, into);
      } else if (style == Style.IMPUTED) {
        impute(raw, row, into);
      } else {
        for (int entry = raw.start(row); entry < raw.end(row); entry++) {
          addCell(raw.column(entry), raw.key(entry), raw.value(entry), into);
        }
      }
      into.endRow(encoding.label().apply(raw.label(row)), raw.weight(row));
    }
  }

  /**
   * Copies a LibSVM row. An index above all those seen in training is dropped, except in the style
   * {@link Style#STANDARDISED}, whose models take any key.
   */
  private void copy(Rows raw, int row, Rows into) {
    for (int entry = raw.start(row); entry < raw.end(row); entry++) {
      if (style == Style.STANDARDISED || raw.key(entry) < encoding.features()) {
        into.addEntry(raw.key(entry), raw.value(entry));
      }
    }
  }

  private void impute(Rows raw, int row, Rows into) {
    int entry = raw.start(row);
    for (int column = 0; column < scales.length; column++) {
      boolean present = entry < raw.end(row) && raw.column(entry) == column;
      into.addEntry(column, column, present ? raw.value(entry++) : (float) scales[column].mean());
    }
  }

  private void addCell(int column, long key, float value, Rows into) {
    if (style == Style.STANDARDISED) {
      into.addEntry(column, key, categorical[column] ? 1 : scales[column].apply(value));
    } else if (!categorical[column]) {
      into.addEntry(column, column, value);
    } else {
      Integer number = numbers.get(key);
      if (number != null) {
        into.addEntry(column, column, number.floatValue());
      }
    }
  }
}
