package io.weft.core.features;

import java.util.Map;

/**
 * What one lane's training rows hold.
 *
 * @param labels the rows of each class, and their weight
 * @param label the moments of a regression's labels
 * @param features one more than the highest LibSVM index, or a table's number of fields
 * @param fields a {@link FieldSummary} of each of a table's fields
 * @param distinct by field, the {@link DistinctValues} of those that have them
 * @param sample some rows, each as its label, its weight and then {@link
 *     FeatureRules#sampledFields}, with NaN for a missing number
 * @param sparse by key, the sparse entries that are not 0. {@link #OTHER_KEYS} has those for which
 *     there was no room
 * @param categories by field, how often its commonest categories occur, if the job numbers them
 */
public record LaneProfile(
    int lane,
    long rows,
    long entries,
    Map<String, ClassCount> labels,
    RunningMoments label,
    long features,
    Packed fields,
    Map<Integer, Packed> distinct,
    Packed sample,
    Map<Long, Sums> sparse,
    Map<Integer, Map<String, Long>> categories) {
  public static final long OTHER_KEYS = -1;

  /**
   * Room is kept for the keys of values above this, which would spoil the scale that the other keys
   * share.
   */
  public static final double LARGE_VALUE = 16;

  /** The rows of one class. */
  public record ClassCount(long rows, double weight) {
    public ClassCount plus(ClassCount other) {
      return new ClassCount(rows + other.rows, weight + other.weight);
    }
  }

  /** How many values there are, their sum, and the sum of their squares. */
  public record Sums(long count, double sum, double squares) {
    public Sums plus(Sums other) {
      return new Sums(count + other.count, sum + other.sum, squares + other.squares);
    }
  }

  /** The profile of rows that have no columns, and whose values need no scale. */
  public static LaneProfile ofIndices(
      int lane, long rows, long entries, Map<String, ClassCount> labels, long features) {
    return new LaneProfile(
        lane,
        rows,
        entries,
        labels,
        RunningMoments.NONE,
        features,
        Packed.NONE,
        Map.of(),
        Packed.NONE,
        Map.of(),
        Map.of());
  }

  /** About how many bytes it has in a message. */
  public long bytes() {
    long named =
        labels.size() + sparse.size() + categories.values().stream().mapToLong(Map::size).sum();
    return 50 * named
        + categories.values().stream()
            .flatMap(counts -> counts.keySet().stream())
            .mapToLong(String::length)
            .sum()
        + fields.base64().length()
        + sample.base64().length()
        + distinct.values().stream().mapToLong(packed -> packed.base64().length()).sum();
  }
}
