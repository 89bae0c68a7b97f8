package io.weft.data.cache;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multiset;
import io.weft.data.file.BadInputException;
import io.weft.data.format.BadRowCounter;
import io.weft.data.format.ReadContext;
import io.weft.data.format.RowSource;
import io.weft.data.plan.InputPlan;
import io.weft.data.plan.Share;
import io.weft.data.plan.SharePlanner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Parses the blocks of lanes into the cache, each once, when they are first asked for.
 *
 * <p>A lane's first blocks are its <em>splits</em>: pieces of the uncompressed text files, each of
 * which can be parsed alone. The rest hold its rows of the compressed and Parquet files. Those
 * files must be decoded from their start, so one scan serves all the lanes that the worker holds. A
 * lane's rows run on from file to file, and are cut into a block whenever they reach a block's
 * worth of text.
 *
 * <p>A call that throws may be made again: blocks that it stored are kept, and are not parsed or
 * counted twice. For its {@link Dataset}'s thread.
 */
final class BlockLoader {
  private static final Logger LOG = LoggerFactory.getLogger(BlockLoader.class);

  /**
   * This many splits are all logged. After that, a split is logged only when their count reaches a
   * power of two.
   */
  private static final int SPLITS_LOGGED = 128;

  private final InputPlan plan;
  private final ReadContext context;
  private final BadRowCounter badRows;
  private final ParsedCache cache;
  private final SharePlanner.TrainingShares planned;
  private final Map<Long, Block> splitBlocks = new HashMap<>();

  private final ListMultimap<Integer, Block> scannedBlocks = ArrayListMultimap.create();
  private final BitSet unscanned = new BitSet();

  /** By lane, the lines that are no rows, in the splits and scans that have been finished. */
  private final long[] skippedLines;

  BlockLoader(InputPlan plan, ReadContext context, long maxBadRows, ParsedCache cache) {
    this.plan = plan;
    this.context = context;
    this.cache = cache;
    badRows = new BadRowCounter(maxBadRows);
    skippedLines = new long[plan.lanes()];
    planned = new SharePlanner.TrainingShares(plan);
    planned.unsplittable.forEach(share -> share.owners().forEach(unscanned::set));
  }

  /**
   * All blocks of a lane. If unsplittable files must be scanned for it, the same scan also makes
   * the blocks of the lanes in {@code held}.
   */
  List<Block> blocks(int lane, BitSet held) throws IOException {
    List<Block> blocks = new ArrayList<>();
    for (int split = 0; split < planned.splitsPerLane; split++) {
      blocks.add(split(lane, split));
    }
    blocks.addAll(scanned(lane, held));
    return blocks;
  }

  /**
   * Block number {@code index} of a lane. {@code count} is the number of blocks that a survey,
   * perhaps another worker's, found in the lane; another number now means that the input has
   * changed.
   */
  Block block(int lane, int index, int count, BitSet held) throws IOException {
    int splits = planned.splitsPerLane;
    // The count is checked unless that would take a scan that the block itself does not need.
    if (index >= splits || count < splits || !unscanned.get(lane)) {
      int found = splits + scanned(lane, held).size();
      if (found != count) {
        throw BadInputException.changed(
            "lane " + lane + " had " + count + " blocks and now has " + found);
      }
    }
    return index < splits ? split(lane, index) : scannedBlocks.get(lane).get(index - splits);
  }

  /** All that holds rows of a lane. */
  List<Share> sharesOf(int lane) {
    List<Share> shares = new ArrayList<>();
    for (int split = 0; split < planned.splitsPerLane; split++) {
      shares.addAll(planned.split(lane, split));
    }
    planned.unsplittable.stream()
        .filter(share -> share.owners().contains(lane))
        .forEach(shares::add);
    return shares;
  }

  /** Of a lane whose {@link #blocks} have been asked for. */
  long skippedLines(int lane) {
    return skippedLines[lane];
  }

  /** Gives back the memory of every block. The loader cannot be used afterwards. */
  void release() {
    Iterables.concat(splitBlocks.values(), scannedBlocks.values())
        .forEach(block -> cache.release(block.place()));
  }

  private Block split(int lane, int split) throws IOException {
    long key = (long) lane * planned.splitsPerLane + split;
    Block block = splitBlocks.get(key);
    if (block == null) {
      List<Share> shares = planned.split(lane, split);
      BlockWriter writer = new BlockWriter(plan.layout(), badRows);
      badRows.forgetPending();
      Multiset<Integer> skipped =
          Share.read(shares, context::open, owner -> true, (owner, source) -> writer.add(source));
      block = writer.store(cache);
      splitBlocks.put(key, block);
      skippedLines[lane] += skipped.count(lane);
      if (splitBlocks.size() <= SPLITS_LOGGED || Integer.bitCount(splitBlocks.size()) == 1) {
        LOG.info(
            "Parsed {} rows and skipped {} for block {} of lane {} ({} splits so far), from {}.",
            block.rows(),
            block.badRows(),
            split,
            lane,
            splitBlocks.size(),
            Share.describe(shares));
      }
    }
    return block;
  }

  private List<Block> scanned(int lane, BitSet held) throws IOException {
    if (unscanned.get(lane)) {
      BitSet lanes = (BitSet) held.clone();
      lanes.set(lane);
      lanes.and(unscanned);
      scan(lanes);
      unscanned.andNot(lanes);
    }
    return scannedBlocks.get(lane);
  }

  private void scan(BitSet lanes) throws IOException {
    List<Share> shares =
        planned.unsplittable.stream()
            .filter(share -> share.owners().stream().anyMatch(lanes::get))
            .toList();
    LOG.info("Reading lanes {} from unsplittable files: {}.", lanes, Share.describe(shares));
    LaneWriter[] writers = new LaneWriter[plan.lanes()];
    lanes.stream().forEach(lane -> writers[lane] = new LaneWriter(scannedBlocks.get(lane)));
    badRows.forgetPending();
    Multiset<Integer> skipped =
        Share.read(shares, context::open, lanes::get, (lane, source) -> writers[lane].add(source));
    for (int lane : lanes.stream().filter(lane -> writers[lane].textBytes > 0).toArray()) {
      writers[lane].endBlock();
    }
    lanes.stream().forEach(lane -> skippedLines[lane] += skipped.count(lane));
  }

  /** Cuts one lane's rows into blocks during a scan. */
  private final class LaneWriter {
    private final List<Block> stored;
    private BlockWriter block = new BlockWriter(plan.layout(), badRows);

    /**
     * How many more blocks an earlier, abandoned scan has already stored. Their rows are not parsed
     * again.
     */
    private int blocksToSkip;

    private int textBytes;

    LaneWriter(List<Block> stored) {
      this.stored = stored;
      blocksToSkip = stored.size();
    }

    void add(RowSource source) throws IOException {
      if (blocksToSkip == 0) {
        block.add(source);
      }
      textBytes += source.size();
      if (textBytes >= plan.blockBytes()) {
        endBlock();
      }
    }

    void endBlock() throws IOException {
      if (blocksToSkip > 0) {
        blocksToSkip--;
      } else {
        stored.add(block.store(cache));
        block = new BlockWriter(plan.layout(), badRows);
      }
      textBytes = 0;
    }
  }
}
