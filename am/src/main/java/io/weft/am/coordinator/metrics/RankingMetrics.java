package io.weft.am.coordinator.metrics;

import io.weft.core.training.AucSum;
import io.weft.core.training.ScoreHistogram;
import java.util.List;
import java.util.stream.Stream;

/**
 * The measures of two classes that depend on the order of the scores. Each is NaN where it is
 * undefined.
 */
record RankingMetrics(ScoreHistogram bins) {
  private static final int DECILES = 10;

  /** The weight of some rows, that of the positive ones, and what the model expects that to be. */
  static final class Rates {
    double weight;
    double positive;
    double expected;

    private void add(ScoreHistogram bins, int bin) {
      double all = bins.positive(bin) + bins.negative(bin);
      weight += all;
      positive += bins.positive(bin);
      expected += all / (1 + StrictMath.exp(-bins.score(bin)));
    }
  }

  double auc() {
    AucSum sum = new AucSum();
    for (int bin = 0; bin < bins.size(); bin++) {
      sum.add(bins.positive(bin), bins.negative(bin));
    }
    return sum.auc();
  }

  /**
   * The mean, over the positive rows, of the precision among all rows that score at least as high.
   */
  double averagePrecision() {
    double positives = 0;
    double all = 0;
    double sum = 0;
    for (int bin = bins.size() - 1; bin >= 0; bin--) {
      positives += bins.positive(bin);
      all += bins.positive(bin) + bins.negative(bin);
      sum += bins.positive(bin) > 0 ? bins.positive(bin) * positives / all : 0;
    }
    return sum / positives;
  }

  Rates overall() {
    Rates rates = new Rates();
    for (int bin = 0; bin < bins.size(); bin++) {
      rates.add(bins, bin);
    }
    return rates;
  }

  /**
   * The rows in tenths of their weight, from the lowest scores up. Rows of one score stay together,
   * so there may be fewer than ten. The edges are NumPy's percentiles, with a row's mean weight in
   * place of one row.
   *
   * @param weight that of {@link #overall}
   */
  List<Rates> deciles(double weight, long rows) {
    double span = weight - weight / rows;
    List<Rates> deciles = Stream.generate(Rates::new).limit(DECILES).toList();
    double before = 0;
    int decile = 0;
    for (int bin = 0; bin < bins.size(); bin++) {
      while (decile + 1 < DECILES && span * (decile + 1) < before * DECILES) {
        decile++;
      }
      deciles.get(decile).add(bins, bin);
      before += bins.positive(bin) + bins.negative(bin);
    }
    return deciles.stream().filter(rates -> rates.weight > 0).toList();
  }
}
