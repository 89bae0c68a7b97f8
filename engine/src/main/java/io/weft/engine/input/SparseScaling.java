package io.weft.engine.input;

import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import io.weft.core.features.Encoding;
import io.weft.core.features.Recipe;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import io.weft.ps.keys.KeyIndex;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Applies a recipe's {@link Recipe.SparseScales} to values, and moves a model's weights between
 * that scale and the file's own. For one thread.
 */
public final class SparseScaling {
  /** The keys that are centred come first. */
  private final KeyIndex keys = new KeyIndex();

  private final float[] centres;

  /** That of any other key, and then one for each slot. */
  private final float[] factors;

  /** For each centred key, the number of the last row that had it. */
  private final long[] lastRow;

  private long rows;
  private int[] slots = {};

  private SparseScaling(Recipe.SparseScales scales) {
    centres = new float[scales.centres().size()];
    new TreeMap<>(scales.centres()).forEach((key, centre) -> centres[keys.add(key)] = centre);
    scales.exponents().keySet().forEach(keys::add);
    factors = new float[1 + keys.size()];
    for (int slot = 0; slot < keys.size(); slot++) {
      factors[1 + slot] =
          Math.scalb(1f, -scales.exponents().getOrDefault(keys.key(slot), scales.otherwise()));
    }
    factors[0] = Math.scalb(1f, -scales.otherwise());
    lastRow = new long[centres.length];
  }

  public static SparseScaling none() {
    return new SparseScaling(Recipe.SparseScales.NONE);
  }

  static SparseScaling of(Encoding encoding) {
    Recipe recipe = encoding.recipe();
    return recipe == null ? none() : new SparseScaling(recipe.sparse());
  }

  /**
   * For moving a model's weights. LibSVM's weights are saved in the file's own scale. A table's are
   * saved as they are, since its encoder always runs.
   */
  public static SparseScaling ofSavedWeights(Schema schema, Encoding encoding) {
    return schema.isTable() ? none() : of(encoding);
  }

  /** Turns {@code count} rows of a sparse table from the servers' weights into the saved ones. */
  public void toSaved(long[] rowKeys, float[] weights, int count, int width) {
    multiply(rowKeys, weights, count, width, false);
  }

  /** The reverse of {@link #toSaved}. */
  public void toTrained(long[] rowKeys, float[] weights, int count, int width) {
    multiply(rowKeys, weights, count, width, true);
  }

  /** The keys whose values are centred, in order. */
  public long[] centredKeys() {
    return IntStream.range(0, centres.length).mapToLong(keys::key).toArray();
  }

  /**
   * What the centres take from each score, which the saved bias takes over. A model whose values
   * are centred has one sparse table, and the next table is that layer's bias.
   *
   * @param weights the servers' rows for {@link #centredKeys}
   */
  public List<Double> shiftOf(float[] weights, int width) {
    double[] shift = new double[centres.length == 0 ? 0 : width];
    for (int slot = 0; slot < centres.length; slot++) {
      for (int j = 0; j < width; j++) {
        shift[j] += (double) (weights[slot * width + j] * factors[1 + slot]) * centres[slot];
      }
    }
    return Doubles.asList(shift);
  }

  boolean changesNothing() {
    return keys.size() == 0 && factors[0] == 1;
  }

  float factorOf(long key) {
    return factors[1 + slotOf(key)];
  }

  /** Adds a LibSVM row's entries up to the index {@code highest}. */
  void addRow(Rows raw, int row, long highest, Rows into) {
    rows++;
    slots = Ints.ensureCapacity(slots, raw.end(row) - raw.start(row), slots.length);
    keys.findAll(raw.keys(), raw.start(row), raw.end(row), slots);
    for (int entry = raw.start(row); entry < raw.end(row) && raw.key(entry) <= highest; entry++) {
      int slot = slots[entry - raw.start(row)];
      float value = raw.value(entry);
      if (Integer.compareUnsigned(slot, centres.length) < 0) {
        lastRow[slot] = rows;
        value -= centres[slot];
      }
      into.addEntry(raw.key(entry), value * factors[1 + slot]);
    }
    for (int slot = 0; slot < centres.length; slot++) {
      if (lastRow[slot] != rows) {
        into.addEntry(keys.key(slot), -centres[slot] * factors[1 + slot]);
      }
    }
  }

  private void multiply(long[] rowKeys, float[] weights, int count, int width, boolean inverse) {
    for (int row = 0; row < count && !changesNothing(); row++) {
      float factor = inverse ? 1 / factorOf(rowKeys[row]) : factorOf(rowKeys[row]);
      for (int at = row * width; at < (row + 1) * width; at++) {
        weights[at] *= factor;
      }
    }
  }

  private int slotOf(long key) {
    return keys.size() == 0 ? -1 : keys.find(key);
  }
}
