package io.weft.core.training;

import java.util.List;

/**
 * A file with one lane's scores, sorted by group. A group's rows may lie in any lane, so the groups
 * are hashed into <em>buckets</em>, and one worker then reads a bucket from every lane's file.
 *
 * @param rows how many the file has in each bucket, in order
 */
public record GroupScores(String file, List<Long> rows) {
  private static final int MOST_BUCKETS = 64;

  /** So many rows of a file, from the one with the number {@code first} on. */
  public record Range(String file, long first, long rows) {}

  /** All rows of some groups. Its number is that of the lane whose worker reads it. */
  public record Bucket(int number, List<Range> ranges) {}

  /** The groups of a bucket that have both classes, and the sum of their AUCs. */
  public record Sum(int bucket, long groups, double auc) {}

  public static int bucketsFor(int lanes) {
    return Math.min(lanes, MOST_BUCKETS);
  }

  /** The bucket of this number in all the lanes' files. It is empty if there is no such bucket. */
  public static Bucket bucket(int number, List<GroupScores> lanes) {
    return new Bucket(
        number,
        lanes.stream()
            .filter(lane -> number < lane.rows.size() && lane.rows.get(number) > 0)
            .map(
                lane ->
                    new Range(
                        lane.file,
                        lane.rows.stream().limit(number).mapToLong(Long::longValue).sum(),
                        lane.rows.get(number)))
            .toList());
  }
}
