package io.weft.core.features;

import io.weft.core.settings.Features;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the client decided about a job's features, from its options and the input's columns.
 *
 * @param columns empty for LibSVM
 * @param features what the model makes of them; null for a model that has numbers under their
 *     places, as a user's class and every job of release 0.1.0 has
 * @param numeric the places of the columns in {@code --numeric}
 * @param crosses the places of the columns of each cross
 * @param positiveClass spelled as a class is
 * @param labels how many columns are labels
 * @param findsSteps whether the model can learn a step in a number, as trees and a perceptron can,
 *     and so needs no buckets
 * @param mayCentre whether the model's bias can take up the centres of LibSVM values, because one
 *     linear layer alone reads them
 */
public record FeatureRules(
    List<Column> columns,
    @Nullable Features features,
    List<Integer> numeric,
    List<List<Integer>> crosses,
    @Nullable String positiveClass,
    int labels,
    boolean findsSteps,
    boolean mayCentre) {
  /** LibSVM values, as they are. */
  public static final FeatureRules NONE =
      new FeatureRules(List.of(), null, List.of(), List.of(), null, 1, false, false);

  /** A table with so many numbers, such as pixels, gets no buckets. */
  private static final int WIDE = 200;

  public boolean isWide() {
    return Column.numbersIn(columns) >= WIDE;
  }

  /** The fields whose values are in the lanes' samples, in order. */
  public int[] sampledFields() {
    int[] first = Column.firstFields(columns);
    boolean all = features != null && !isWide();
    return IntStream.range(0, columns.size())
        .filter(place -> columns.get(place).hasNumbers() && (all || isCrossed(place)))
        .flatMap(place -> IntStream.range(first[place], first[place + 1]))
        .toArray();
  }

  boolean isCrossed(int place) {
    return crosses.stream().anyMatch(cross -> cross.contains(place));
  }
}
