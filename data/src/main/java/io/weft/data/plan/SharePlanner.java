package io.weft.data.plan;

import io.weft.data.file.InputFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Cuts the files of plain text, taken as one run of bytes, into equal splits. Each split is made of
 * pieces spread over the whole run, so that sorted input still gives mixed batches. Immutable.
 */
public final class SharePlanner {
  /** The text that makes one block. */
  public static final int BLOCK_BYTES = 4 << 20;

  /** The same for a table, where a cell of one letter becomes a key of eight bytes. */
  public static final int TABLE_BLOCK_BYTES = 2 << 20;

  private static final int PIECES_PER_SPLIT = 8;

  /** The rows of a file that start at or after {@code from} and before {@code to}. */
  public record Range(InputFile file, long from, long to) {}

  private final List<InputFile> files;
  private final long[] starts;
  private final long bytes;
  private final int lanes;
  private final int perLane;

  public SharePlanner(InputPlan plan, int blockBytes) {
    files = plan.files().stream().filter(plan::canCut).toList();
    starts = new long[files.size() + 1];
    for (int i = 0; i < files.size(); i++) {
      starts[i + 1] = starts[i] + files.get(i).length();
    }
    bytes = starts[files.size()];
    lanes = plan.lanes();
    long round = (long) lanes * blockBytes;
    perLane = Math.toIntExact((bytes + round - 1) / round);
  }

  /** The number of splits in every lane. */
  public int perLane() {
    return perLane;
  }

  /** The ranges of a lane's split, in the order of the input. */
  public List<Range> ranges(int lane, int split) {
    long splits = (long) lanes * perLane;
    long pieces = splits * PIECES_PER_SPLIT;
    List<Range> ranges = new ArrayList<>();
    for (long piece = (long) split * lanes + lane; piece < pieces; piece += splits) {
      long from = pieceStart(piece, pieces);
      long to = pieceStart(piece + 1, pieces);
      int found = Arrays.binarySearch(starts, from);
      for (int file = found >= 0 ? found : -found - 2; from < to; file++) {
        long end = Math.min(to, starts[file + 1]);
        ranges.add(new Range(files.get(file), from - starts[file], end - starts[file]));
        from = end;
      }
    }
    return ranges;
  }

  /** {@code bytes * piece / pieces}, without the product that could overflow. */
  private long pieceStart(long piece, long pieces) {
    return bytes / pieces * piece + bytes % pieces * piece / pieces;
  }
}
