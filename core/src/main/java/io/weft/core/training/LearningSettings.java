package io.weft.core.training;

import io.weft.api.Table;
import io.weft.core.features.Encoding;
import io.weft.core.settings.Features;
import io.weft.core.settings.OptimizerKind;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;

/**
 * How the servers apply gradients: the job's options, with the defaults that depend on its input.
 * The servers work it out for their tables, and the master for the summary.
 *
 * @param rowWeight what one row counts for. The servers divide a gradient by its rows times this
 * @param holdsRate see {@link #shareOfRate}
 * @param earlierUpdates those of the earlier jobs whose optimizer's state this one has taken over
 */
public record LearningSettings(
    Settings options,
    double rate,
    double l2,
    double rowWeight,
    boolean holdsRate,
    long earlierUpdates) {
  /** A default rate that is held is this share of one that falls throughout. */
  private static final double HELD_SHARE = 2.0 / 3;

  /** A rate that is held falls over this share of the job, at its end. */
  private static final double FALLING_PART = 0.25;

  /**
   * AdaGrad moves each of a row's weights about as far, so wide rows would overshoot at the usual
   * rate. With this many entries in a row the default is halved.
   */
  private static final double WIDE_ROW = 200;

  /**
   * The most that the default rate adds up to over a row's entries, which may all point one way.
   */
  private static final double MOST_FOR_A_ROW = 16;

  /** The default of a user's class, and of a job of release 0.1.0. */
  private static final double FIXED_ADAGRAD_RATE = 0.2;

  /** For a model that has numbers under their places, on rows that each weigh 1. */
  public LearningSettings(Settings options, long rows) {
    this(options, rate(options, 0), options.find(Options.L2).orElse(1.0 / rows), 1, false, 0);
  }

  public static LearningSettings of(Settings options, Schedule schedule, Encoding encoding) {
    boolean builtIn = encoding.recipe() != null;
    // The textbook's objective grows with the rows' weights. Otherwise only their ratios count.
    boolean relative = builtIn && options.get(Options.FEATURES) == Features.AUTO;
    boolean holdsRate =
        relative
            && schedule.epochs() == 1
            && options.get(Options.PATIENCE) == 0
            && options.get(Options.OPTIMIZER) == OptimizerKind.ADAGRAD;
    double share = holdsRate && !options.has(Options.LEARNING_RATE) ? HELD_SHARE : 1;
    return new LearningSettings(
        options,
        share * rate(options, builtIn ? encoding.entriesPerRow() : 0),
        options.find(Options.L2).orElse(1.0 / schedule.rows()),
        relative ? schedule.meanWeight() : 1,
        holdsRate,
        0);
  }

  /**
   * These settings for a job of so many rows that goes on from earlier ones. Their rows live on
   * only in the weights, which a penalty for this job's rows alone would soon shrink away. So the
   * default one is that of a single job over all their rows.
   */
  public LearningSettings after(long earlierRows, long rows, long updates) {
    double share = rows / (double) (earlierRows + rows);
    return new LearningSettings(
        options,
        rate,
        options.has(Options.L2) || options.get(Options.FEATURES) == Features.FIRST_RELEASE
            ? l2
            : l2 * share,
        rowWeight,
        holdsRate,
        updates);
  }

  /**
   * The share of the rate that applies while so much of the job remains. It falls in a line. But in
   * a job of one epoch a rare feature's rows come only once, and should all count, so there
   * AdaGrad's is held until late.
   */
  public double shareOfRate(double remaining) {
    return holdsRate ? Math.min(1, remaining / FALLING_PART) : remaining;
  }

  public double l2(Table table) {
    return options.has(Options.L2) || options.get(Options.FEATURES) == Features.FIRST_RELEASE
        ? l2
        : l2 * table.defaultPenalty();
  }

  /** {@code entriesPerRow} is 0 for a model whose default does not depend on them. */
  private static double rate(Settings options, double entriesPerRow) {
    OptimizerKind optimizer = options.get(Options.OPTIMIZER);
    double fallback = optimizer.defaultRate();
    if (optimizer == OptimizerKind.ADAGRAD) {
      fallback =
          entriesPerRow == 0
              ? FIXED_ADAGRAD_RATE
              : Math.min(fallback / (1 + entriesPerRow / WIDE_ROW), MOST_FOR_A_ROW / entriesPerRow);
    }
    return options.find(Options.LEARNING_RATE).orElse(fallback);
  }
}
