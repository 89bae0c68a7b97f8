package io.weft.models;

import io.weft.api.Batch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A batch made from a matrix, whose zeros are no entries. Keys fall as slots rise. */
public final class MatrixBatch implements Batch {
  public final float[] labels;
  final float[] weights;
  private final int features;
  private final int columns;
  private final int[] starts;
  private final List<Integer> keys = new ArrayList<>();
  private final List<Float> values = new ArrayList<>();

  public MatrixBatch(float[]... x) {
    this(1, x);
  }

  /** Feature {@code j} is in column {@code j % columns}. */
  MatrixBatch(int columns, float[]... x) {
    this.columns = columns;
    features = x[0].length;
    labels = new float[x.length];
    weights = new float[x.length];
    Arrays.fill(weights, 1);
    starts = new int[x.length + 1];
    for (int row = 0; row < x.length; row++) {
      for (int key = 0; key < features; key++) {
        if (x[row][key] != 0) {
          keys.add(key);
          values.add(x[row][key]);
        }
      }
      starts[row + 1] = keys.size();
    }
  }

  public MatrixBatch weighing(float... newWeights) {
    System.arraycopy(newWeights, 0, weights, 0, weights.length);
    return this;
  }

  @Override
  public int rows() {
    return labels.length;
  }

  @Override
  public float label(int row) {
    return labels[row];
  }

  @Override
  public float weight(int row) {
    return weights[row];
  }

  @Override
  public int start(int row) {
    return starts[row];
  }

  @Override
  public int end(int row) {
    return starts[row + 1];
  }

  @Override
  public int slot(int entry) {
    return features - 1 - keys.get(entry);
  }

  @Override
  public float value(int entry) {
    return values.get(entry);
  }

  @Override
  public int column(int entry) {
    return keys.get(entry) % columns;
  }

  @Override
  public int slots() {
    return features;
  }

  @Override
  public long key(int slot) {
    return features - 1 - slot;
  }
}
