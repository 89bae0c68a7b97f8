package io.weft.models.pca;

import io.weft.api.Batch;
import io.weft.models.common.DoubleProducts;
import io.weft.models.common.FeatureSpace;
import java.nio.DoubleBuffer;
import java.util.Arrays;

/**
 * The weighted mean of some rows and their scatter about it. Rows are centred block by block before
 * they are multiplied, and parts are joined by Chan's formula, so a large mean costs no precision.
 */
final class CovarianceAccumulator {
  private static final int BLOCK_ROWS = 512;

  private final int size;
  private final double[] mean;

  /** A square matrix, of which only the diagonal and what lies below it are kept. */
  private final double[] scatter;

  private double rows;
  private double weight;

  CovarianceAccumulator(int size) {
    this.size = size;
    this.mean = new double[size];
    this.scatter = new double[size * size];
  }

  static CovarianceAccumulator of(
      Iterable<Batch> lane, FeatureSpace space, DoubleProducts products) {
    int size = space.size();
    CovarianceAccumulator moments = new CovarianceAccumulator(size);
    double[] weights = new double[products.rowsAtOnce(BLOCK_ROWS)];
    double[] block = new double[(weights.length + 1) * size];
    double[] origin = new double[size];
    int held = 0;
    for (Batch batch : lane) {
      for (int row = 0; row < batch.rows(); row++) {
        if (batch.weight(row) != 0) {
          space.copy(batch, row, origin, block, held * size);
          weights[held++] = batch.weight(row);
        }
        if (held == weights.length) {
          moments.addBlock(block, weights, held, products);
          held = 0;
        }
      }
    }
    if (held > 0) {
      moments.addBlock(block, weights, held, products);
    }
    return moments;
  }

  double[] pack() {
    DoubleBuffer packed = DoubleBuffer.allocate(2 + size + size * (size + 1) / 2);
    packed.put(rows).put(weight).put(mean);
    for (int i = 0; i < size; i++) {
      packed.put(scatter, i * size, i + 1);
    }
    return packed.array();
  }

  /** Takes in what {@link #pack} gave for other rows. */
  void merge(double[] packed) {
    if (packed[0] == 0) {
      return;
    }
    double[] gap = join(packed[0], packed[1], Arrays.copyOfRange(packed, 2, 2 + size));
    int at = 2 + size;
    for (int i = 0; i < size; i++) {
      for (int j = 0; j <= i; j++) {
        scatter[i * size + j] += packed[at++] + gap[i] * gap[j];
      }
    }
  }

  /** How many rows have been added, not counting those of weight 0. */
  double rows() {
    return rows;
  }

  double weight() {
    return weight;
  }

  double[] mean() {
    return mean;
  }

  /**
   * The sample covariance. If every weight is 1 the scatter is divided by n - 1, and scaling all
   * weights alike does not change the result.
   */
  double[][] covariance() {
    double divisor = weight * (rows - 1) / rows;
    double[][] covariance = new double[size][size];
    for (int i = 0; i < size; i++) {
      for (int j = 0; j <= i; j++) {
        covariance[i][j] = scatter[i * size + j] / divisor;
        covariance[j][i] = covariance[i][j];
      }
    }
    return covariance;
  }

  private void addBlock(double[] block, double[] weights, int count, DoubleProducts products) {
    double total = 0;
    double[] centre = new double[size];
    for (int i = 0; i < count; i++) {
      total += weights[i];
      for (int j = 0; j < size; j++) {
        centre[j] += weights[i] * block[i * size + j];
      }
    }
    for (int j = 0; j < size; j++) {
      centre[j] /= total;
    }
    for (int i = 0; i < count; i++) {
      double root = Math.sqrt(weights[i]);
      for (int j = 0; j < size; j++) {
        block[i * size + j] = root * (block[i * size + j] - centre[j]);
      }
    }
    System.arraycopy(join(count, total, centre), 0, block, count * size, size);
    products.addGram(size, count + 1, block, scatter);
  }

  /**
   * Updates the mean and the counts for more rows. Returns the vector whose outer product with
   * itself is what the gap between the two means adds to the scatter.
   */
  private double[] join(double moreRows, double moreWeight, double[] otherMean) {
    double share = moreWeight / (weight + moreWeight);
    double root = Math.sqrt(weight * share);
    double[] gap = new double[size];
    for (int j = 0; j < size; j++) {
      gap[j] = root * (otherMean[j] - mean[j]);
      mean[j] += share * (otherMean[j] - mean[j]);
    }
    rows += moreRows;
    weight += moreWeight;
    return gap;
  }
}
