package io.weft.engine.input;

import io.weft.core.features.Encoding;
import io.weft.core.features.Recipe;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;

/**
 * Turns rows as they were parsed into rows as one model sees them. Training, validation, {@code
 * predict} and {@code Scorer} all go through it. For one thread.
 */
public final class Encoder {
  /** What a way of training makes of a table's fields, beyond any {@link Recipe}. */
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

  /** Adds the features of one parsed row. */
  interface RowEncoder {
    void addFeatures(Rows raw, int row, Rows into);
  }

  private final Encoding.Scale label;
  private final RowEncoder features;
  private final boolean changesNothing;

  private Encoder(Style style, Schema schema, Encoding encoding, SparseScaling scaling) {
    label = encoding.label();
    changesNothing =
        !schema.isTable()
            && style == Style.STANDARDISED
            && scaling.changesNothing()
            && label.equals(Encoding.Scale.NONE);
    Recipe recipe = encoding.recipe();
    if (!schema.isTable()) {
      // Only a model with sparse tables takes an index above all those seen in training.
      long highest = style == Style.STANDARDISED ? Long.MAX_VALUE : encoding.features() - 1;
      features =
          scaling.changesNothing() && highest == Long.MAX_VALUE
              ? (raw, row, into) -> into.addEntriesOf(raw, row)
              : (raw, row, into) -> scaling.addRow(raw, row, highest, into);
    } else if (style == Style.NUMBERED) {
      features = new TreeEncoder(schema, encoding);
    } else {
      features =
          recipe == null
              ? new FieldEncoder(style == Style.IMPUTED, schema, encoding)
              : new RecipeEncoder(schema, encoding, recipe);
    }
  }

  /** For the weights as the servers hold them. */
  public static Encoder forTraining(Style style, Schema schema, Encoding encoding) {
    return new Encoder(style, schema, encoding, SparseScaling.of(encoding));
  }

  /** For the weights of a saved model, which take LibSVM's values as they are. */
  public static Encoder forSavedModel(Style style, Schema schema, Encoding encoding) {
    return new Encoder(style, schema, encoding, SparseScaling.none());
  }

  /** Whether {@link #encode} would only copy. */
  boolean changesNothing() {
    return changesNothing;
  }

  /** Replaces what {@code into} holds. */
  public void encode(Rows raw, Rows into) {
    into.clear();
    for (int row = 0; row < raw.size(); row++) {
      features.addFeatures(raw, row, into);
      into.endRowLike(raw, row, label.apply(raw.exactLabel(row)));
    }
  }
}
