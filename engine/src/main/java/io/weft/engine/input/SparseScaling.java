package io.weft.engine.input;

import io.weft.core.features.Encoding;
import io.weft.core.features.Recipe;
import io.weft.data.schema.Schema;
import io.weft.ps.table.KeyIndex;

/** Looks up what a sparse entry's value is multiplied by. For one thread. */
public final class SparseScaling {
  private final KeyIndex keys = new KeyIndex();
  private final float[] factors;
  private final float otherwise;

  private SparseScaling(Recipe.SparseScales scales) {
    factors = new float[scales.exponents().size()];
    scales
        .exponents()
        .forEach((key, exponent) -> factors[keys.add(key)] = Math.scalb(1f, -exponent));
    otherwise = Math.scalb(1f, -scales.otherwise());
  }

  static SparseScaling none() {
    return new SparseScaling(Recipe.SparseScales.NONE);
  }

  static SparseScaling of(Encoding encoding) {
    Recipe recipe = encoding.recipe();
    return new SparseScaling(recipe == null ? Recipe.SparseScales.NONE : recipe.sparse());
  }

  /**
   * What a row of weights on the servers is multiplied by in the saved model. LibSVM's weights are
   * saved in the file's own scale. A table's are saved as they are, since its encoder always runs.
   */
  public static SparseScaling ofSavedWeights(Schema schema, Encoding encoding) {
    return schema.isTable() ? none() : of(encoding);
  }

  boolean changesNothing() {
    return factors.length == 0 && otherwise == 1;
  }

  public float factorOf(long key) {
    int slot = factors.length == 0 ? -1 : keys.find(key);
    return slot < 0 ? otherwise : factors[slot];
  }
}
