package io.weft.models.cluster;

import io.weft.api.Batch;
import io.weft.models.common.DoubleProducts;
import io.weft.models.common.FeatureSpace;
import java.util.stream.IntStream;

/** Finds each row's nearest centre. On a tie the first wins. For one thread. */
final class NearestCentres {
  /** Takes a row's centre and its squared distance from it. */
  interface Visitor {
    void onRow(int row, int centre, double distance);
  }

  private static final int BLOCK_ROWS = 128;
  private static final int MOST_BLOCK_NUMBERS = 1 << 20;

  /** A matrix product beats the loops if at least one cell in this many has an entry. */
  private static final int CELLS_PER_ENTRY = 8;

  private final FeatureSpace space;
  private final DoubleProducts products;
  private final double[] centres;
  private final int count;
  private final double[] norms;

  /**
   * Each centre minus the first centre. Distances are computed as |x|² - 2xc + |c|², which would
   * otherwise lose its precision to a large offset that all rows share, such as a date's.
   */
  private final double[] shifted;

  private final double[] shiftedNorms;

  /** A centre that holds a NaN takes every row, so that it shows. -1 if there is none. */
  private final int centreWithNan;

  private double[] points = {};
  private double[] dots = {};

  /** The array {@code centres} holds the centres' coordinates, one centre after another. */
  NearestCentres(FeatureSpace space, double[] centres, DoubleProducts products) {
    this.space = space;
    this.products = products;
    this.centres = centres;
    int size = space.size();
    count = centres.length / size;
    norms = new double[count];
    shifted = new double[centres.length];
    shiftedNorms = new double[count];
    for (int c = 0; c < count; c++) {
      for (int j = 0, at = c * size; j < size; j++, at++) {
        shifted[at] = centres[at] - centres[j];
        norms[c] += centres[at] * centres[at];
        shiftedNorms[c] += shifted[at] * shifted[at];
      }
    }
    centreWithNan =
        IntStream.range(0, count).filter(c -> Double.isNaN(norms[c])).findFirst().orElse(-1);
  }

  void assign(Batch batch, Visitor visitor) {
    int block =
        Math.min(
            products.rowsAtOnce(BLOCK_ROWS),
            Math.max(BLOCK_ROWS, MOST_BLOCK_NUMBERS / Math.max(count, space.size())));
    for (int from = 0; from < batch.rows(); from += block) {
      int to = Math.min(from + block, batch.rows());
      long entries = 0;
      for (int row = from; row < to; row++) {
        entries += batch.end(row) - batch.start(row);
      }
      if ((long) (to - from) * space.size() <= entries * CELLS_PER_ENTRY) {
        assignDense(batch, from, to - from, visitor);
      } else {
        for (int row = from; row < to; row++) {
          assignSparse(batch, row, visitor);
        }
      }
    }
  }

  private void assignDense(Batch batch, int from, int rows, Visitor visitor) {
    int size = space.size();
    if (dots.length < rows * count) {
      points = new double[rows * size];
      dots = new double[rows * count];
    }
    for (int i = 0; i < rows; i++) {
      space.copy(batch, from + i, centres, points, i * size);
    }
    products.timesTranspose(rows, count, size, points, shifted, dots);
    for (int i = 0; i < rows; i++) {
      int best = centreWithNan >= 0 ? centreWithNan : nearest(i * count);
      double distance = space.distance(points, i * size, shifted, best * size);
      visitor.onRow(from + i, best, distance + space.distanceOutside(batch, from + i));
    }
  }

  /**
   * The centre for the row whose dot products start at {@code at}. Which is nearer cannot be
   * predicted, so numbers are compared by arithmetic on their bits.
   */
  private int nearest(int at) {
    long best = 0;
    long least = Long.MAX_VALUE / 2;
    for (int c = 0; c < count; c++) {
      long bits = Double.doubleToRawLongBits(shiftedNorms[c] - 2 * dots[at + c]);
      // This rises with the number, and is halved so that no difference overflows.
      long rank = (bits ^ (bits >> 63 >>> 1)) >> 1;
      long isNearer = (rank - least) >> 63;
      least += (rank - least) & isNearer;
      best += (c - best) & isNearer;
    }
    return (int) best;
  }

  private void assignSparse(Batch batch, int row, Visitor visitor) {
    int best = 0;
    double least = Double.POSITIVE_INFINITY;
    for (int c = 0; c < count; c++) {
      double present = 0;
      double covered = 0;
      for (int entry = batch.start(row); entry < batch.end(row); entry++) {
        long key = batch.key(batch.slot(entry));
        double centre = space.has(key) ? centres[c * space.size() + (int) key] : 0;
        double gap = batch.value(entry) - centre;
        present += gap * gap;
        covered += centre * centre;
      }
      double distance = present + Math.max(norms[c] - covered, 0);
      if (distance < least || Double.isNaN(distance)) {
        best = c;
        least = distance;
      }
    }
    visitor.onRow(row, best, least);
  }
}
