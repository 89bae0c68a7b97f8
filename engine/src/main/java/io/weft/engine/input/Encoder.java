package io.weft.engine.input;

import io.weft.core.training.Encoding;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns rows as they were read into rows as one model sees them. Each way of training has its own
 * subclass, which decides what becomes of a table's cells. LibSVM's entries are passed on as they
 * are. Immutable.
 */
public abstract sealed class Encoder {
  final Encoding encoding;
  final Encoding.Scale[] scales;
  final boolean[] categorical;

  private Encoder(Schema schema, Encoding encoding) {
    this.encoding = encoding;
    scales = encoding.columns().toArray(Encoding.Scale[]::new);
    categorical = new boolean[scales.length];
    for (int column = 0; column < scales.length; column++) {
      categorical[column] = schema.columns().get(column).categorical();
    }
  }

  abstract void addCells(Rows raw, int row, Rows into);

  /** Whether the model has room for a LibSVM index that training did not reach. */
  boolean takesAnyIndex() {
    return false;
  }

  /** Whether {@link #encode} would only copy. */
  final boolean changesNothing() {
    return takesAnyIndex() && scales.length == 0 && encoding.label().equals(Encoding.Scale.NONE);
  }

  /** Replaces what {@code into} holds. */
  public final void encode(Rows raw, Rows into) {
    into.clear();
    for (int row = 0; row < raw.size(); row++) {
      if (scales.length == 0) {
        copy(raw, row, into);
      } else {
        addCells(raw, row, into);
      }
      into.endRow(encoding.label().apply(raw.label(row)), raw.weight(row));
    }
  }

  private void copy(Rows raw, int row, Rows into) {
    for (int entry = raw.start(row); entry < raw.end(row); entry++) {
      if (takesAnyIndex() || raw.key(entry) < encoding.features()) {
        into.addEntry(raw.key(entry), raw.value(entry));
      }
    }
  }

  /**
   * For gradients: numbers are standardised, and each category is a feature of its own. A missing
   * number is left out, which is the same as its column's mean.
   */
  public static final class Standardising extends Encoder {
    public Standardising(Schema schema, Encoding encoding) {
      super(schema, encoding);
    }

    @Override
    boolean takesAnyIndex() {
      return true;
    }

    @Override
    void addCells(Rows raw, int row, Rows into) {
      for (int entry = raw.start(row); entry < raw.end(row); entry++) {
        int column = raw.column(entry);
        float value = categorical[column] ? 1 : scales[column].apply(raw.value(entry));
        into.addEntry(column, raw.key(entry), value);
      }
    }
  }

  /** For passes: numbers stay as they are, and a missing one becomes its column's mean. */
  public static final class Imputing extends Encoder {
    public Imputing(Schema schema, Encoding encoding) {
      super(schema, encoding);
    }

    @Override
    void addCells(Rows raw, int row, Rows into) {
      int entry = raw.start(row);
      for (int column = 0; column < scales.length; column++) {
        boolean present = entry < raw.end(row) && raw.column(entry) == column;
        into.addEntry(column, column, present ? raw.value(entry++) : (float) scales[column].mean());
      }
    }
  }

  /**
   * For trees: numbers stay as they are, and a category becomes its place among its column's. One
   * that training did not see is missing.
   */
  public static final class Numbering extends Encoder {
    /** Each category's number, by its key. */
    private final Map<Long, Integer> numbers = new HashMap<>();

    public Numbering(Schema schema, Encoding encoding) {
      super(schema, encoding);
      for (int column = 0; column < encoding.categories().size(); column++) {
        List<String> categories = encoding.categories().get(column);
        for (int number = 0; number < categories.size(); number++) {
          numbers.put(Schema.keyOf(column, categories.get(number)), number);
        }
      }
    }

    @Override
    void addCells(Rows raw, int row, Rows into) {
      for (int entry = raw.start(row); entry < raw.end(row); entry++) {
        int column = raw.column(entry);
        if (!categorical[column]) {
          into.addEntry(column, column, raw.value(entry));
          continue;
        }
        Integer number = numbers.get(raw.key(entry));
        if (number != null) {
          into.addEntry(column, column, number.floatValue());
        }
      }
    }
  }
}
