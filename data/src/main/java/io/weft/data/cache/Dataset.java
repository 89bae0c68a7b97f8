package io.weft.data.cache;

import static java.util.Objects.requireNonNull;

import io.weft.data.file.BadInputException;
import io.weft.data.format.BadRowCounter;
import io.weft.data.format.ReadContext;
import io.weft.data.plan.InputPlan;
import io.weft.data.plan.SharePlanner;
import io.weft.data.schema.Rows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * A worker's view of one input: it parses blocks when they are first needed and serves a lane's
 * rows in a repeatable order. A lane's blocks are its splits, then its share of the compressed and
 * Parquet files. For one thread; a call that throws may be made again.
 */
public final class Dataset {
  /**
   * What a dataset tolerates and remembers.
   *
   * @param maxBadRows how many bad rows it skips, over all the lanes that it parses
   * @param keepsCategories whether {@link #categoryOf} is wanted
   */
  public record Rules(long maxBadRows, boolean keepsCategories) {}

  private final InputPlan plan;
  private final ParsedCache cache;
  private final Rules rules;
  private final int blockBytes;
  private final ReadContext context;
  private final SharePlanner splits;
  private final @Nullable LaneSurvey[] surveys;
  private final @Nullable LaneReader[] readers;
  private SplitLoader splitLoader;
  private BlockLoader archiveLoader;
  private BitSet held = new BitSet();

  /**
   * Reads nothing yet.
   *
   * @param onProgress called for every 64 KiB of text or page of Parquet read, or sooner; it may
   *     throw to abandon the call in progress
   */
  public Dataset(
      InputPlan plan, Configuration conf, ParsedCache cache, Rules rules, Runnable onProgress) {
    this(
        plan,
        conf,
        cache,
        rules,
        onProgress,
        plan.schema().isTable() ? SharePlanner.TABLE_BLOCK_BYTES : SharePlanner.BLOCK_BYTES);
  }

  public Dataset(
      InputPlan plan,
      Configuration conf,
      ParsedCache cache,
      Rules rules,
      Runnable onProgress,
      int blockBytes) {
    this.plan = plan;
    this.cache = cache;
    this.rules = rules;
    this.blockBytes = blockBytes;
    context = new ReadContext(plan.layout(), conf, rules.keepsCategories(), onProgress);
    splits = new SharePlanner(plan, blockBytes);
    surveys = new LaneSurvey[plan.lanes()];
    readers = new LaneReader[plan.lanes()];
    startAfresh();
  }

  /**
   * Names the classes. From now on a row's label is the index of its class, and a row with another
   * label is bad. If such rows have been parsed, all is parsed again, and earlier surveys are void.
   * Cheap to repeat.
   */
  public void fixClasses(List<String> classes) {
    if (plan.layout().readsLabel() && !context.labels.fix(classes)) {
      splitLoader.release();
      archiveLoader.release();
      startAfresh();
    }
  }

  /** The text of a category that this dataset has parsed, if its rules keep categories. */
  public String categoryOf(long key) {
    return requireNonNull(context.categories, "The rules do not keep categories").textOf(key);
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
        blocks.add(splitLoader.block(lane, split));
      }
      blocks.addAll(archiveLoader.blocks(lane, held));
      survey = summarize(blocks);
      surveys[lane] = survey;
    }
    return survey;
  }

  /**
   * Clears {@code into} and fills it with rows [from, to) of the lane's order in an epoch.
   *
   * @param blockRows from a survey of the lane by any process. It is kept and must not be changed;
   *     passing the same array each time saves comparing it
   * @throws BadInputException if a row is refused, or the input is not what was planned or surveyed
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
          new LaneReader(
              lane,
              blockRows,
              index -> block(lane, index, blockRows.length),
              cache,
              context.labels);
      readers[lane] = reader;
    }
    reader.read(seed, epoch, from, to, into);
  }

  private Block block(int lane, int index, int expectedBlocks) throws IOException {
    return index < splits.perLane()
        ? splitLoader.block(lane, index)
        : archiveBlocks(lane, expectedBlocks).get(index - splits.perLane());
  }

  private void startAfresh() {
    BadRowCounter badRows = new BadRowCounter(rules.maxBadRows());
    splitLoader = new SplitLoader(splits, context, badRows, cache);
    archiveLoader = new BlockLoader(plan, context, badRows, cache, blockBytes);
    Arrays.fill(surveys, null);
    Arrays.fill(readers, null);
  }

  private LaneSurvey summarize(List<Block> blocks) throws IOException {
    Map<String, Long> labels = new TreeMap<>();
    BadRowCounter.Skipped first = null;
    for (Block block : blocks) {
      for (int id = 0; id < block.classRows().length; id++) {
        if (block.classRows()[id] > 0) {
          labels.merge(context.labels.name(id), (long) block.classRows()[id], Long::sum);
        }
      }
      first = BadRowCounter.Skipped.earlier(first, block.firstBadRow());
    }
    return new LaneSurvey(
        blocks.stream().mapToInt(Block::rows).toArray(),
        Collections.unmodifiableMap(labels),
        blocks.stream().mapToLong(Block::entries).sum(),
        blocks.stream().mapToLong(Block::highestKey).max().orElse(-1),
        blocks.stream().mapToLong(Block::badRows).sum(),
        first == null ? null : first.describe(context));
  }

  /** The lane's blocks from archives, if they bring it to the expected number of blocks. */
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
