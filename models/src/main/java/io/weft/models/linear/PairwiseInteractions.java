package io.weft.models.linear;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Values;
import io.weft.models.common.ScratchMatrix;
import io.weft.models.common.SizeParams;

/**
 * A factorization machine's second term: over all pairs of a row's entries, the product of their
 * values and of their embeddings. Its time is linear in the number of entries.
 */
public final class PairwiseInteractions {
  private static final int MAX_FACTORS = 1024;

  private final Table embeddings;
  private final int factors;
  private final ScratchMatrix sums = new ScratchMatrix();

  public PairwiseInteractions(Setup setup) {
    factors = SizeParams.count(setup, "factors", 8, MAX_FACTORS);
    // This range makes the term start equally small, whatever the number of entries and factors.
    double range = 0.3 / Math.sqrt(Math.max(1, setup.entriesPerRow()) * Math.sqrt(factors));
    // The pairs grow with the square of the entries, so a longer row needs a stronger penalty.
    embeddings =
        Table.sparse("embeddings", factors)
            .withInitialRange((float) range)
            .withDefaultPenalty(Math.max(1, setup.entriesPerRow()));
  }

  public Table embeddings() {
    return embeddings;
  }

  /** Adds the term to each row's score. */
  public void forward(Batch batch, Values weights, float[] scores) {
    float[] v = weights.of(embeddings);
    float[] sum = sums.zeros(batch.rows(), factors);
    for (int row = 0; row < batch.rows(); row++) {
      int at = row * factors;
      double term = 0;
      for (int entry = batch.start(row); entry < batch.end(row); entry++) {
        int from = batch.slot(entry) * factors;
        float value = batch.value(entry);
        // Multiplying by the sum of the earlier entries avoids the usual difference of two large
        // squares, which loses precision.
        float withEarlier = 0;
        for (int f = 0; f < factors; f++) {
          float part = value * v[from + f];
          withEarlier += part * sum[at + f];
          sum[at + f] += part;
        }
        term += withEarlier;
      }
      scores[row] += (float) term;
    }
  }

  /** Adds the embeddings' gradient. It must follow {@link #forward} on the same batch. */
  public void backward(Batch batch, Values weights, float[] slopes, Values gradient) {
    float[] v = weights.of(embeddings);
    float[] dv = gradient.of(embeddings);
    float[] sum = sums.last();
    for (int row = 0; row < batch.rows(); row++) {
      int at = row * factors;
      for (int entry = batch.start(row); entry < batch.end(row); entry++) {
        int from = batch.slot(entry) * factors;
        float value = batch.value(entry);
        float slope = slopes[row] * value;
        for (int f = 0; f < factors; f++) {
          dv[from + f] += slope * (sum[at + f] - value * v[from + f]);
        }
      }
    }
  }
}
