package io.weft.engine.input;

import io.weft.core.training.Encoding;
import io.weft.core.training.TrainingMethod;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns rows as they were read into rows as one model sees them. Immutable. */
public final class Encoder {
  private final TrainingMethod work;
  private final Encoding encoding;
  private final Encoding.Scale[] scales;
  private final boolean[] categorical;

  /** For trees, each category's number, by its key. */
  private final Map<Long, Integer> numbers = new HashMap<>();

  /** {@code work} is how the model was, or is being, trained. */
  public Encoder(TrainingMethod work, Schema schema, Encoding encoding) {
    this.work = work;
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
    return work == TrainingMethod.GRADIENT
        && scales.length == 0
        && encoding.label().equals(Encoding.Scale.NONE);
  }

  /** Replaces what {@code into} holds. */
  public void encode(Rows raw, Rows into) {
    into.clear();
    for (int row = 0; row < raw.size(); row++) {
      if (scales.length == 0) {
        copy(raw, row, into);
      } else if (work == TrainingMethod.GRADIENT) {
        standardise(raw, row, into);
      } else if (work == TrainingMethod.PASSES) {
        fill(raw, row, into);
      } else {
        number(raw, row, into);
      }
      into.endRow(encoding.label().apply(raw.label(row)), raw.weight(row));
    }
  }

  /** Only a sparse table has room for an index that training did not reach. */
  private void copy(Rows raw, int row, Rows into) {
    for (int entry = raw.start(row); entry < raw.end(row); entry++) {
      if (work == TrainingMethod.GRADIENT || raw.key(entry) < encoding.features()) {
        into.addEntry(raw.key(entry), raw.value(entry));
      }
    }
  }

  /** A missing number stays out, which is the same as its column's mean. */
  private void standardise(Rows raw, int row, Rows into) {
    for (int entry = raw.start(row); entry < raw.end(row); entry++) {
      int column = raw.column(entry);
      into.addEntry(
          column, raw.key(entry), categorical[column] ? 1 : scales[column].apply(raw.value(entry)));
    }
  }

  private void fill(Rows raw, int row, Rows into) {
    int entry = raw.start(row);
    for (int column = 0; column < scales.length; column++) {
      boolean present = entry < raw.end(row) && raw.column(entry) == column;
      into.addEntry(column, column, present ? raw.value(entry++) : (float) scales[column].mean());
    }
  }

  /** A category that training did not see is missing. */
  private void number(Rows raw, int row, Rows into) {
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
