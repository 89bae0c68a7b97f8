package io.weft.engine.boost;

import com.google.common.collect.AbstractIterator;
import io.weft.api.Batch;
import java.util.Iterator;
import ml.dmlc.xgboost4j.LabeledPoint;
import ml.dmlc.xgboost4j.java.DMatrix;
import ml.dmlc.xgboost4j.java.XGBoostError;
import org.jspecify.annotations.Nullable;

/** Copies encoded rows into XGBoost's memory. An absent entry is a missing value there. */
final class Matrices {
  private Matrices() {}

  /** The caller must dispose of the result. */
  static DMatrix of(Iterable<Batch> batches, int features) throws XGBoostError {
    Points points = new Points(batches.iterator(), features);
    DMatrix matrix =
        points.hasNext()
            ? new DMatrix(points, null, Float.NaN)
            : new DMatrix(new long[1], new int[0], new float[0], DMatrix.SparseType.CSR, features);
    if (points.failure != null) {
      matrix.dispose();
      throw points.failure;
    }
    return matrix;
  }

  private static final class Points extends AbstractIterator<LabeledPoint> {
    private final Iterator<Batch> batches;
    private final int features;
    private @Nullable Batch batch;
    private int row;

    /**
     * An exception from reading the rows, kept for {@link Matrices#of} to throw. Native code calls
     * this iterator, and would take an exception for the end of the rows.
     */
    private @Nullable RuntimeException failure;

    Points(Iterator<Batch> batches, int features) {
      this.batches = batches;
      this.features = features;
    }

    @Override
    protected @Nullable LabeledPoint computeNext() {
      try {
        if (batch == null || row == batch.rows()) {
          if (!batches.hasNext()) {
            return endOfData();
          }
          batch = batches.next();
          row = 0;
        }
        return point(batch, row++);
      } catch (RuntimeException e) {
        failure = e;
        return endOfData();
      }
    }

    private LabeledPoint point(Batch from, int index) {
      int start = from.start(index);
      int[] indices = new int[from.end(index) - start];
      float[] values = new float[indices.length];
      for (int i = 0; i < indices.length; i++) {
        indices[i] = (int) from.key(from.slot(start + i));
        values[i] = from.value(start + i);
      }
      return new LabeledPoint(from.label(index), features, indices, values, from.weight(index));
    }
  }
}
