package io.weft.data.cache;

import static com.google.common.base.Preconditions.checkArgument;

import io.weft.data.file.BadInputException;
import io.weft.data.schema.Rows;
import java.io.IOException;
import java.util.Arrays;

/**
 * Serves ranges of one lane's rows, in an epoch's shuffled order. The block that was read last
 * stays open. For one thread at a time.
 */
final class LaneReader {
  /** Finds a block of the lane, parsing it if need be. */
  interface Blocks {
    Block get(int index) throws IOException;
  }

  private static final int NONE = -1;

  private final int lane;
  private final int[] blockRows;
  private final Blocks blocks;

  private final BlockReader reader;

  /**
   * The block at each position of the epoch's order. {@link #starts} has the number of rows before
   * each position.
   */
  private final int[] order;

  private final long[] starts;
  private long seed;
  private int epoch;
  private int open = NONE;

  LaneReader(int lane, int[] blockRows, Blocks blocks, BlockReader reader) {
    this.reader = reader;
    this.lane = lane;
    this.blockRows = blockRows;
    this.blocks = blocks;

    order = new int[blockRows.length];
    starts = new long[blockRows.length + 1];
    shuffleBlocks();
  }

  /** Whether this reader was made for these row counts. It is immediate if given the same array. */
  boolean hasBlockRows(int[] rows) {
    return Arrays.equals(blockRows, rows);
  }

  /** Appends rows [from, to) of the order that the seed and the epoch give. */
  void read(long seed, int epoch, long from, long to, Rows into) throws IOException {
    long rows = starts[order.length];
    checkArgument(0 <= from && from <= to && to <= rows, "Lane %s has %s rows", lane, rows);
    if (seed != this.seed || epoch != this.epoch) {
      this.seed = seed;
      this.epoch = epoch;
      shuffleBlocks();
    }
    for (long row = from; row < to; ) {
      if (open == NONE || row < starts[open] || row >= starts[open + 1]) {
        openAt(positionOf(row));
      }
      long end = Math.min(to, starts[open + 1]);
      reader.read((int) (row - starts[open]), (int) (end - starts[open]), into);
      row = end;
    }
  }

  private void shuffleBlocks() {
    open = NONE;
    Arrays.setAll(order, block -> block);
    shuffle().apply(order, order.length);
    for (int i = 0; i < order.length; i++) {
      starts[i + 1] = starts[i] + blockRows[order[i]];
    }
  }

  /**
   * The position, in the epoch's order, of the block that holds a row. Empty blocks are passed
   * over.
   */
  private int positionOf(long row) {
    int found = Arrays.binarySearch(starts, row);
    int position = found >= 0 ? found : -found - 2;
    while (starts[position + 1] == row) {
      position++;
    }
    return position;
  }

  private void openAt(int position) throws IOException {
    open = NONE;
    int index = order[position];
    Block block = blocks.get(index);
    if (block.rows() != blockRows[index]) {
      throw BadInputException.changed(
          "block %s of lane %s had %s rows and now has %s"
              .formatted(index, lane, blockRows[index], block.rows()));
    }
    reader.open(block, shuffle().with(index));
    open = position;
  }

  private Shuffle shuffle() {
    return new Shuffle(seed).with(epoch).with(lane);
  }
}
