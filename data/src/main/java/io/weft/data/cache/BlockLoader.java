package io.weft.data.cache;

import io.weft.data.format.BadRowCounter;
import io.weft.data.format.ReadContext;
import io.weft.data.format.RowSource;
import io.weft.data.plan.InputPlan;
import io.weft.data.plan.UnsplittableFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Parses lanes' shares of the compressed and Parquet files, in one scan for many lanes. A lane's
 * share runs on from file to file and is cut into a block whenever it has a block's worth of text.
 * For its {@link Dataset}'s thread.
 */
final class BlockLoader {
  private final ReadContext context;
  private final BadRowCounter badRows;
  private final ParsedCache cache;
  private final int blockBytes;
  private final List<UnsplittableFile> archives;
  private final List<List<Block>> blocks;
  private final BitSet unscanned = new BitSet();

  BlockLoader(
      InputPlan plan,
      ReadContext context,
      BadRowCounter badRows,
      ParsedCache cache,
      int blockBytes) {
    this.context = context;
    this.badRows = badRows;
    this.cache = cache;
    this.blockBytes = blockBytes;
    archives = UnsplittableFile.deal(plan);
    archives.forEach(unsplittable -> Arrays.stream(unsplittable.lanes()).forEach(unscanned::set));
    blocks =
        IntStream.range(0, plan.lanes()).<List<Block>>mapToObj(lane -> new ArrayList<>()).toList();
  }

  /** Whether {@link #blocks} would answer without reading. */
  boolean hasScanned(int lane) {
    return !unscanned.get(lane);
  }

  /** The lane's blocks. If they take a scan, it also serves the lanes in {@code held}. */
  List<Block> blocks(int lane, BitSet held) throws IOException {
    if (!hasScanned(lane)) {
      BitSet lanes = (BitSet) held.clone();
      lanes.set(lane);
      lanes.and(unscanned);
      scan(lanes);
      unscanned.andNot(lanes);
    }
    return blocks.get(lane);
  }

  /** Gives back the memory of every block. The loader is then spent. */
  void release() {
    blocks.forEach(lane -> lane.forEach(block -> cache.release(block.place())));
  }

  private void scan(BitSet lanes) throws IOException {
    @Nullable Share[] shares = new Share[blocks.size()];
    lanes.stream().forEach(lane -> shares[lane] = new Share(blocks.get(lane)));
    badRows.forgetPending();
    for (UnsplittableFile unsplittable : archives) {
      if (Arrays.stream(unsplittable.lanes()).anyMatch(lanes::get)) {
        try (RowSource source = context.open(unsplittable.file())) {
          List<int[]> groups = unsplittable.dealGroups(source.groups());
          for (int group = 0; group < groups.size(); group++) {
            if (Arrays.stream(groups.get(group)).anyMatch(lanes::get)) {
              source.startGroup(group);
              deal(source, groups.get(group), shares);
            }
          }
        }
      }
    }
    for (Share share : shares) {
      if (share != null && share.textBytes > 0) {
        share.cut();
      }
    }
  }

  private static void deal(RowSource source, int[] lanes, @Nullable Share[] shares)
      throws IOException {
    for (int turn = 0; source.next(); turn = (turn + 1) % lanes.length) {
      Share share = shares[lanes[turn]];
      if (share != null) {
        share.add(source);
      }
    }
  }

  /** One lane's part in a scan. */
  private final class Share {
    private final List<Block> stored;
    private BlockWriter block = new BlockWriter(context.layout, badRows);
    private int blocksCut;
    private int textBytes;

    Share(List<Block> stored) {
      this.stored = stored;
    }

    void add(RowSource source) throws IOException {
      if (!isStored()) {
        block.add(source);
      }
      textBytes += source.size();
      if (textBytes >= blockBytes) {
        cut();
      }
    }

    void cut() throws IOException {
      if (!isStored()) {
        stored.add(block.store(cache));
        block = new BlockWriter(context.layout, badRows);
      }
      blocksCut++;
      textBytes = 0;
    }

    /** Whether a scan that was broken off has left the current block in the cache. */
    private boolean isStored() {
      return blocksCut < stored.size();
    }
  }
}
