package io.weft.core.features;

import java.nio.DoubleBuffer;
import java.util.List;
import java.util.stream.DoubleStream;

/**
 * What the numbers of one field hold, in a form that can be merged.
 *
 * @param moments of all its numbers. Of categories, only the count means anything
 * @param low their 0.1% quantile, about; {@code high} is the 99.9% quantile
 * @param clipped the moments of a sample of them, clipped to those quantiles
 * @param labelMean of a regression's label, in the rows that have a number
 * @param withLabel the sum of the products of a number's and its label's distances from their means
 */
public record FieldSummary(
    RunningMoments moments,
    double min,
    double max,
    double low,
    double high,
    RunningMoments clipped,
    boolean whole,
    double labelMean,
    double withLabel) {
  public static final FieldSummary NONE =
      new FieldSummary(RunningMoments.NONE, 0, 0, 0, 0, RunningMoments.NONE, true, 0, 0);

  public static Packed pack(List<FieldSummary> fields) {
    return Packed.of(fields.stream().flatMapToDouble(FieldSummary::numbers).toArray());
  }

  static FieldSummary unpack(DoubleBuffer in) {
    return new FieldSummary(
        moments(in),
        in.get(),
        in.get(),
        in.get(),
        in.get(),
        moments(in),
        in.get() != 0,
        in.get(),
        in.get());
  }

  FieldSummary plus(FieldSummary other) {
    if (moments.count() == 0 || other.moments.count() == 0) {
      return moments.count() == 0 ? other : this;
    }
    RunningMoments all = moments.plus(other.moments);
    double share = (double) other.moments.count() / all.count();
    double labelStep = other.labelMean - labelMean;
    return new FieldSummary(
        all,
        Math.min(min, other.min),
        Math.max(max, other.max),
        Math.min(low, other.low),
        Math.max(high, other.high),
        clipped.plus(other.clipped),
        whole && other.whole,
        labelMean + labelStep * share,
        withLabel
            + other.withLabel
            + (other.moments.mean() - moments.mean()) * labelStep * moments.count() * share);
  }

  private DoubleStream numbers() {
    return DoubleStream.of(
        (double) moments.count(),
        moments.mean(),
        moments.squares(),
        min,
        max,
        low,
        high,
        (double) clipped.count(),
        clipped.mean(),
        clipped.squares(),
        whole ? 1 : 0,
        labelMean,
        withLabel);
  }

  private static RunningMoments moments(DoubleBuffer in) {
    return new RunningMoments((long) in.get(), in.get(), in.get());
  }
}
