package io.weft.engine.validation;

import com.google.common.primitives.Longs;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.task.Background;
import io.weft.core.task.Disk;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.training.AucSum;
import io.weft.core.training.GroupScores;
import io.weft.engine.worker.StagedWrites;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Works out the AUC within groups, in two steps through the files that {@link GroupScores}
 * describes. Neither step holds a group in memory.
 */
public record GroupAuc(Disk disk, ProgressMonitor monitor) {
  private static final int ROWS_BETWEEN_MARKS = 1 << 12;

  /** Sums the AUCs of sorted rows' groups. */
  private static final class Sums {
    long rows;
    long groups;
    double auc;
    private AucSum group = new AucSum();
    private @Nullable ScoredRow last;
    private double positive;
    private double negative;

    /** Takes the next row, or null after the last. */
    void add(@Nullable ScoredRow row) {
      if (last != null && (row == null || row.compareTo(last) != 0)) {
        group.add(positive, negative);
        positive = 0;
        negative = 0;
        if (row == null || row.group() != last.group()) {
          groups += Double.isNaN(group.auc()) ? 0 : 1;
          auc += Double.isNaN(group.auc()) ? 0 : group.auc();
          group = new AucSum();
        }
      }
      if (row != null) {
        positive += row.positive() ? row.weight() : 0;
        negative += row.positive() ? 0 : row.weight();
      }
      last = row;
    }
  }

  /** Empty if the lanes' files are gone with their master. */
  public Optional<PassResult> measure(Assignment.MeasureGroups assignment) {
    Background.BlockingCall<PassResult> work =
        () -> {
          List<GroupScores.Sum> sums = new ArrayList<>();
          for (GroupScores.Bucket bucket : assignment.buckets()) {
            sums.add(measure(bucket));
          }
          return new PassResult.GroupsMeasured(sums);
        };
    return StagedWrites.attempt(disk, assignment.folder(), work);
  }

  GroupScores write(GroupSorter lane, int buckets, String folder, String name) throws IOException {
    long[] rows = new long[buckets];
    byte[] scratch = new byte[ScoredRow.BYTES];
    disk.write(
        folder,
        name,
        out ->
            lane.drain(
                row -> {
                  row.write(out, scratch);
                  markProgress(rows[row.bucket(buckets)]++);
                }));
    return new GroupScores(folder + "/" + name, Longs.asList(rows));
  }

  private GroupScores.Sum measure(GroupScores.Bucket bucket) throws IOException {
    GroupSorter sorter = new GroupSorter();
    byte[] scratch = new byte[ScoredRow.BYTES];
    for (GroupScores.Range range : bucket.ranges()) {
      try (InputStream in = disk.open(range.file(), range.first() * ScoredRow.BYTES)) {
        for (long row = 0; row < range.rows(); row++) {
          sorter.add(ScoredRow.read(in, scratch));
          markProgress(row);
        }
      }
    }
    Sums sums = new Sums();
    sorter.drain(
        row -> {
          sums.add(row);
          markProgress(sums.rows++);
        });
    sums.add(null);
    return new GroupScores.Sum(bucket.number(), sums.groups, sums.auc);
  }

  private void markProgress(long rows) {
    if (rows % ROWS_BETWEEN_MARKS == 0) {
      monitor.markProgress();
    }
  }
}
