package io.weft.data.cache;

import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import io.weft.core.task.ObjectPool;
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
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Parses the blocks of lanes into the cache, each once, when they are first asked for.
 *
 * <p>A lane's first blocks are its <em>splits</em>: pieces of the uncompressed text files, each of
 * which can be parsed alone. The rest hold its rows of the compressed and Parquet files. Those
 * files must be decoded from their start, so if their rows are dealt among lanes, one scan serves
 * all the lanes that the worker holds. A lane's rows run on from file to file, and are cut into a
 * block whenever they reach a block's worth of text.
 *
 * <p>A call that throws may be made again: blocks that it stored are kept, and are not parsed or
 * counted twice. Several threads may ask for blocks at once, each of another lane.
 */
final class BlockLoader {
  private static final Logger LOG = LoggerFactory.getLogger(BlockLoader.class);

  /**
   * This many splits are all logged. After that, a split is logged only when their count reaches a
   * power of two.
   */
  private static final int SPLITS_LOGGED = 128;

  private final InputPlan plan;
  private final ObjectPool<ReadContext> contexts;
  private final ObjectPool<byte[]> buffers = new ObjectPool<>(() -> new byte[0]);
  private final BadRowCounter badRows;
  private final ParsedCache cache;
  private final SharePlanner.TrainingShares planned;
  private final Map<Long, Block> splitBlocks = new ConcurrentHashMap<>();

  // By lane. Both are guarded by the lane's scan lock.
  private final List<List<Block>> scannedBlocks;
  private final boolean[] unscanned;

  /** Whether some file's rows go to several lanes in turn, so that those must share a scan. */
  private final boolean dealsRows;

  /** By lane, the lines that are no rows, in the splits and scans that have been finished. */
  private final AtomicLongArray skippedLines;

  BlockLoader(
      InputPlan plan, ObjectPool<ReadContext> contexts, long maxBadRows, ParsedCache cache) {
    this.plan = plan;
    this.contexts = contexts;
    this.cache = cache;
    badRows = new BadRowCounter(maxBadRows);
    skippedLines = new AtomicLongArray(plan.lanes());
    planned = new SharePlanner.TrainingShares(plan);
    scannedBlocks = Stream.<List<Block>>generate(ArrayList::new).limit(plan.lanes()).toList();
    unscanned = new boolean[plan.lanes()];
    planned.unsplittable.forEach(share -> share.owners().forEach(lane -> unscanned[lane] = true));
    dealsRows =
        planned.unsplittable.stream()
            .anyMatch(share -> !share.byGroup() && share.owners().size() > 1);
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
    if (index >= splits || count < splits || isScanned(lane)) {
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
    return skippedLines.get(lane);
  }

  /** Gives back the memory of every block. The loader cannot be used afterwards. */
  void release() {
    Iterables.concat(splitBlocks.values(), Iterables.concat(scannedBlocks))
        .forEach(block -> cache.release(block.place()));
  }

  private Block split(int lane, int split) throws IOException {
    long key = (long) lane * planned.splitsPerLane + split;
    Block block = splitBlocks.get(key);
    if (block == null) {
      List<Share> shares = planned.split(lane, split);
      BlockWriter writer = new BlockWriter(plan.layout(), badRows.forNewRead(), buffers.take());
      Multiset<Integer> skipped =
          read(shares, owner -> true, (owner, source) -> writer.add(source));
      block = writer.store(cache);
      buffers.give(writer.buffer());
      splitBlocks.put(key, block);
      skippedLines.addAndGet(lane, skipped.count(lane));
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
    synchronized (scanLock(lane)) {
      if (unscanned[lane]) {
        BitSet lanes = new BitSet();
        lanes.set(lane);
        held.stream().filter(other -> dealsRows && unscanned[other]).forEach(lanes::set);
        scan(lanes);
        lanes.stream().forEach(done -> unscanned[done] = false);
      }
      return scannedBlocks.get(lane);
    }
  }

  private boolean isScanned(int lane) {
    synchronized (scanLock(lane)) {
      return !unscanned[lane];
    }
  }

  private Object scanLock(int lane) {
    return dealsRows ? scannedBlocks : scannedBlocks.get(lane);
  }

  private Multiset<Integer> read(
      List<Share> shares, IntPredicate wanted, Share.Sink<RowSource> sink) throws IOException {
    ReadContext context = contexts.take();
    Multiset<Integer> skipped = Share.read(shares, context::open, wanted, sink);
    contexts.give(context);
    return skipped;
  }

  private void scan(BitSet lanes) throws IOException {
    List<Share> shares =
        planned.unsplittable.stream()
            .filter(share -> share.owners().stream().anyMatch(lanes::get))
            .toList();
    LOG.info("Reading lanes {} from unsplittable files: {}.", lanes, Share.describe(shares));
    LaneWriter[] writers = new LaneWriter[plan.lanes()];
    BadRowCounter counter = badRows.forNewRead();
    lanes.stream()
        .forEach(lane -> writers[lane] = new LaneWriter(scannedBlocks.get(lane), counter));
    Multiset<Integer> skipped =
        read(shares, lanes::get, (lane, source) -> writers[lane].add(source));
    for (int lane : lanes.stream().filter(lane -> writers[lane].textBytes > 0).toArray()) {
      writers[lane].endBlock();
    }
    lanes.stream().forEach(lane -> skippedLines.addAndGet(lane, skipped.count(lane)));
  }

  /** Cuts one lane's rows into blocks during a scan. */
  private final class LaneWriter {
    private final List<Block> stored;
    private final BadRowCounter counter;
    private BlockWriter block;

    /**
     * How many more blocks an earlier, abandoned scan has already stored. Their rows are not parsed
     * again.
     */
    private int blocksToSkip;

    private int textBytes;

    LaneWriter(List<Block> stored, BadRowCounter counter) {
      this.counter = counter;
      block = new BlockWriter(plan.layout(), counter, new byte[0]);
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
        block = new BlockWriter(plan.layout(), counter, block.buffer());
      }
      textBytes = 0;
    }
  }
}
