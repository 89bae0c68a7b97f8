package io.weft.data;

import io.weft.api.Target;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * A worker's view of one input: it parses blocks when they are first needed and serves a lane's
 * rows in a repeatable order. A lane's blocks are its splits, then its share of the compressed
 * files. For one thread; a call that throws may be made again.
 */
public final class Dataset {
  private final ParsedCache cache;
  private final Splits splits;
  private final SplitLoader splitLoader;
  private final ArchiveLoader archiveLoader;
  private final Map<Long, Block> parsedSplits = new HashMap<>();
  private final @Nullable LaneSurvey[] surveys;
  private final @Nullable LaneReader[] readers;
  private BitSet held = new BitSet();

  /**
   * Reads nothing yet.
   *
   * @param onProgress called for every 64 KiB of text read, or sooner; it may throw to abandon the
   *     call in progress
   */
  public Dataset(
      InputPlan plan, Configuration conf, Target target, ParsedCache cache, Runnable onProgress) {
    this(plan, conf, target, cache, onProgress, Splits.BLOCK_BYTES);
  }

  Dataset(
      InputPlan plan,
      Configuration conf,
      Target target,
      ParsedCache cache,
      Runnable onProgress,
      int blockBytes) {
    this.cache = cache;
    splits = new Splits(plan, blockBytes);
    splitLoader = new SplitLoader(conf, target, cache, onProgress);
    archiveLoader = new ArchiveLoader(plan, conf, target, cache, onProgress, blockBytes);
    surveys = new LaneSurvey[plan.lanes()];
    readers = new LaneReader[plan.lanes()];
  }

  /**
   * Says which lanes this worker now has. Compressed files are scanned for these together, and the
   * open blocks of other lanes are let go. Any lane can still be read.
   */
  public void hold(int[] lanes) {
    BitSet now = new BitSet();
    for (int lane : lanes) {
      now.set(Objects.checkIndex(lane, readers.length));
    }
    held = now;
    for (int lane = 0; lane < readers.length; lane++) {
      if (!held.get(lane)) {
        readers[lane] = null;
      }
    }
  }

  /** Parses and caches the whole lane. A second call is free. */
  public LaneSurvey survey(int lane) throws IOException {
    LaneSurvey survey = surveys[lane];
    if (survey == null) {
      List<Block> blocks = new ArrayList<>();
      for (int split = 0; split < splits.perLane(); split++) {
        blocks.add(split(lane, split));
      }
      blocks.addAll(archiveLoader.blocks(lane, held));
      survey =
          new LaneSurvey(
              blocks.stream().mapToInt(Block::rows).toArray(),
              blocks.stream().anyMatch(Block::hasZeroLabel),
              blocks.stream().anyMatch(Block::hasMinusOneLabel));
      surveys[lane] = survey;
    }
    return survey;
  }

  /**
   * Clears {@code into} and fills it with rows [from, to) of the lane's order in an epoch.
   *
   * @param blockRows from a survey of the lane by any process. It is kept and must not be changed;
   *     passing the same array each time saves comparing it
   * @throws BadInputException if a line is refused, or the input is not what was planned or
   *     surveyed
   */
  public void read(int lane, int[] blockRows, long seed, int epoch, long from, long to, Rows into)
      throws IOException {
    into.clear();
    LaneReader reader = readers[lane];
    if (reader == null || !reader.hasBlockRows(blockRows)) {
      if (blockRows.length < splits.perLane() || archiveLoader.hasScanned(lane)) {
        archiveBlocks(lane, blockRows.length);
      }
      reader =
          new LaneReader(lane, blockRows, index -> block(lane, index, blockRows.length), cache);
      readers[lane] = reader;
    }
    reader.read(seed, epoch, from, to, into);
  }

  private Block block(int lane, int index, int expectedBlocks) throws IOException {
    return index < splits.perLane()
        ? split(lane, index)
        : archiveBlocks(lane, expectedBlocks).get(index - splits.perLane());
  }

  private Block split(int lane, int split) throws IOException {
    long key = (long) split * readers.length + lane;
    Block block = parsedSplits.get(key);
    if (block == null) {
      block = splitLoader.load(splits.ranges(lane, split));
      parsedSplits.put(key, block);
    }
    return block;
  }

  /** The lane's blocks from compressed files, if they bring it to the expected number of blocks. */
  private List<Block> archiveBlocks(int lane, int expectedBlocks) throws IOException {
    List<Block> blocks = archiveLoader.blocks(lane, held);
    int found = splits.perLane() + blocks.size();
    if (found != expectedBlocks) {
      throw BadInputException.changed(
          "lane " + lane + " had " + expectedBlocks + " blocks and now has " + found);
    }
    return blocks;
  }
}
