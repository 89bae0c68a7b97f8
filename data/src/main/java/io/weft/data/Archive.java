package io.weft.data;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * A compressed file and the lanes that its rows are dealt to: row {@code i} goes to {@code lanes[i
 * % lanes.length]}.
 */
record Archive(InputFile file, int[] lanes) {
  /**
   * No file gives a lane more than this part of its compressed bytes, unless it gives all lanes.
   */
  private static final int SHARES_PER_LANE = 16;

  /**
   * Deals each compressed file to the lanes that have least so far, and to no more of them than it
   * takes to keep lanes even, because every worker with one of those lanes must inflate all of it.
   */
  static List<Archive> deal(InputPlan plan) {
    List<InputFile> files = plan.files().stream().filter(InputFile::compressed).toList();
    long bytes = files.stream().mapToLong(InputFile::length).sum();
    long share = Math.max(1, bytes / plan.lanes() / SHARES_PER_LANE);
    long[] load = new long[plan.lanes()];
    PriorityQueue<Integer> lightest =
        new PriorityQueue<>(
            Comparator.<Integer>comparingLong(lane -> load[lane]).thenComparingInt(lane -> lane));
    for (int lane = 0; lane < load.length; lane++) {
      lightest.add(lane);
    }
    List<Archive> archives = new ArrayList<>();
    for (InputFile file : files) {
      int[] lanes = new int[(int) Math.min(load.length, (file.length() + share - 1) / share)];
      for (int i = 0; i < lanes.length; i++) {
        // The first lane gets the odd row, so it changes from file to file.
        lanes[(i + lanes.length - archives.size() % lanes.length) % lanes.length] =
            lightest.remove();
      }
      for (int lane : lanes) {
        load[lane] += file.length() / lanes.length;
        lightest.add(lane);
      }
      archives.add(new Archive(file, lanes));
    }
    return archives;
  }
}
