package io.weft.data.plan;

import io.weft.data.file.InputFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.IntStream;

/**
 * A file that cannot be cut at a byte, being compressed or Parquet, and the lanes that its rows are
 * dealt to in turn.
 */
public record UnsplittableFile(InputFile file, int[] lanes) {
  /** No item gives a lane more than this part of its load, unless it gives all lanes. */
  private static final int SHARES_PER_LANE = 16;

  public static List<UnsplittableFile> deal(InputPlan plan) {
    List<InputFile> files = plan.files().stream().filter(file -> !plan.canCut(file)).toList();
    List<int[]> lanes =
        deal(
            files.stream().mapToLong(InputFile::length).toArray(),
            IntStream.range(0, plan.lanes()).toArray());
    return IntStream.range(0, files.size())
        .mapToObj(i -> new UnsplittableFile(files.get(i), lanes.get(i)))
        .toList();
  }

  /** The lanes of each of the file's groups, whose sizes only a worker knows. */
  public List<int[]> dealGroups(long[] sizes) {
    return sizes.length == 1 ? List.of(lanes) : deal(sizes, lanes);
  }

  /**
   * Deals each item to the lanes that have least so far, and to no more of them than it takes to
   * keep lanes even, because every worker with one of those lanes must decode all of it.
   */
  private static List<int[]> deal(long[] sizes, int[] lanes) {
    long share = Math.max(1, Arrays.stream(sizes).sum() / lanes.length / SHARES_PER_LANE);
    long[] load = new long[lanes.length];
    PriorityQueue<Integer> lightest =
        new PriorityQueue<>(
            Comparator.<Integer>comparingLong(i -> load[i]).thenComparingInt(i -> i));
    for (int i = 0; i < load.length; i++) {
      lightest.add(i);
    }
    List<int[]> dealt = new ArrayList<>();
    for (long size : sizes) {
      int[] chosen = new int[(int) Math.min(load.length, (size + share - 1) / share)];
      for (int i = 0; i < chosen.length; i++) {
        // The first lane gets the odd row, so it changes from item to item.
        chosen[(i + chosen.length - dealt.size() % chosen.length) % chosen.length] =
            lightest.remove();
      }
      for (int i : chosen) {
        load[i] += size / chosen.length;
        lightest.add(i);
      }
      dealt.add(Arrays.stream(chosen).map(i -> lanes[i]).toArray());
    }
    return dealt;
  }
}
