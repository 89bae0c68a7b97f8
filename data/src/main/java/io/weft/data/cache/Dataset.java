package io.weft.data.cache;

import static java.util.Objects.requireNonNull;

import io.weft.core.features.LaneProfile;
import io.weft.core.task.ObjectPool;
import io.weft.data.file.FileOpener;
import io.weft.data.format.BadRowCounter;
import io.weft.data.format.ReadContext;
import io.weft.data.plan.InputPlan;
import io.weft.data.plan.Share;
import io.weft.data.schema.Categories;
import io.weft.data.schema.Row;
import io.weft.data.schema.Rows;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A worker's view of one input. It parses a lane's blocks when they are first needed, keeps them in
 * a {@link ParsedCache}, and serves ranges of the lane's rows.
 *
 * <p>In each epoch a lane's blocks are shuffled, and so are the rows within each block. That order
 * depends only on the plan, the seed, the epoch and the lane: not on the cache's size, the lanes
 * held, or what was read before. So a position in a lane means the same rows to every worker, and
 * checkpoints can hold it.
 *
 * <p>Several threads may survey and read at once, each another lane. The other methods are for the
 * worker's thread, between those calls. A call that throws may be made again.
 */
public final class Dataset {
  private static final Logger LOG = LoggerFactory.getLogger(Dataset.class);

  /**
   * What a dataset tolerates and remembers.
   *
   * @param maxBadRows how many bad rows it skips, over all the lanes that it parses
   * @param keepsCategories whether {@link #categories} is wanted
   */
  public record Rules(long maxBadRows, boolean keepsCategories) {}

  private final InputPlan plan;
  private final ParsedCache cache;
  private final Rules rules;
  private final ReadContext context;
  private final ObjectPool<ReadContext> contexts;
  private final Map<Integer, LaneSurvey> surveys = new ConcurrentHashMap<>();
  private final Map<Integer, LaneReader> readers = new ConcurrentHashMap<>();
  private final BitSet held = new BitSet();
  private BlockLoader loader;

  /**
   * Reads nothing yet.
   *
   * @param onProgress called for every 64 KiB of text or page of Parquet read, or sooner; it may
   *     throw to abandon the call in progress
   */
  public Dataset(
      InputPlan plan, Configuration conf, ParsedCache cache, Rules rules, Runnable onProgress) {
    this.plan = plan;
    this.cache = cache;
    this.rules = rules;
    Categories categories = rules.keepsCategories() ? new Categories(plan.schema(), null) : null;
    context = new ReadContext(plan.layout(), new FileOpener(conf, onProgress), categories);
    contexts = new ObjectPool<>(context::forAnotherThread);
    loader = new BlockLoader(plan, contexts, rules.maxBadRows(), cache);
  }

  /**
   * Names the classes. From now on a row's label is the index of its class, and a row with another
   * label is bad. If such rows have been parsed already, the whole input is parsed again, and
   * earlier surveys no longer hold. Cheap to repeat.
   */
  public void fixClasses(List<String> classes) {
    if (plan.layout().readsLabel() && !context.labels().setClasses(classes)) {
      LOG.info("The input will be parsed again: it has labels that are not the model's classes.");
      loader.release();
      loader = new BlockLoader(plan, contexts, rules.maxBadRows(), cache);
      surveys.clear();
      readers.clear();
    }
  }

  /** The class of a row that has been {@linkplain #read read} with this label. */
  public String className(double label) {
    return context.labels().resolvedName(label);
  }

  /**
   * The texts of some keys of each column, all of which are in the lane. If they were not all kept,
   * the lane is read once more, so that the answer does not depend on what else this worker has
   * read.
   */
  public Categories categories(int lane, List<Set<Long>> keys) throws IOException {
    Categories kept = requireNonNull(context.categories(), "The rules do not keep categories");
    if (kept.hasAll(keys) || plan.schema().firstRelease()) {
      return kept;
    }
    LOG.info("Lane {} is read again, for the texts of its commonest categories.", lane);
    Categories found = new Categories(plan.schema(), keys);
    ReadContext again = new ReadContext(plan.layout(), context.forAnotherThread().opener(), found);
    BadRowCounter skipping = new BadRowCounter(Long.MAX_VALUE);
    Row row = new Row();
    Share.read(
        loader.sharesOf(lane),
        again::open,
        owner -> owner == lane,
        (owner, source) -> skipping.parse(source, row));
    return found;
  }

  /**
   * Says which lanes this worker now has. Compressed files are scanned for these together, and the
   * open blocks of other lanes are let go. Any lane can still be read.
   */
  public void hold(int[] lanes) {
    held.clear();
    Arrays.stream(lanes).forEach(lane -> held.set(Objects.checkIndex(lane, plan.lanes())));
    readers.keySet().removeIf(lane -> !held.get(lane));
  }

  /** Parses and caches the whole lane. A second call is free. */
  public LaneSurvey survey(int lane) throws IOException {
    LaneSurvey survey = surveys.get(Objects.checkIndex(lane, plan.lanes()));
    if (survey == null) {
      survey = summarize(loader.blocks(lane, held), loader.skippedLines(lane));
      surveys.put(lane, survey);
      if (!plan.files().isEmpty()) {
        LOG.info(
            "Lane {} of the input at {} has {} rows in {} blocks; {} bad rows were skipped.{}",
            lane,
            plan.files().get(0),
            Arrays.stream(survey.blockRows()).asLongStream().sum(),
            survey.blockRows().length,
            survey.badRows(),
            survey.firstBadRow() == null ? "" : " The first: " + survey.firstBadRow());
      }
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
    LaneReader reader = readers.get(Objects.checkIndex(lane, plan.lanes()));
    if (reader == null || !reader.hasBlockRows(blockRows)) {
      LaneReader.Blocks blocks = index -> loader.block(lane, index, blockRows.length, held);
      reader =
          new LaneReader(
              lane,
              blockRows,
              blocks,
              new BlockReader(cache, context.labels(), plan.layout().moreLabels().size()));
      readers.put(lane, reader);
    }
    reader.read(seed, epoch, from, to, into);
  }

  private LaneSurvey summarize(List<Block> blocks, long skippedLines) throws IOException {
    Map<String, LaneProfile.ClassCount> labels = new TreeMap<>();
    for (Block block : blocks) {
      for (int id = 0; id < block.classRows().length; id++) {
        if (block.classRows()[id] > 0) {
          labels.merge(
              context.labels().name(id),
              new LaneProfile.ClassCount(block.classRows()[id], block.classWeights()[id]),
              LaneProfile.ClassCount::plus);
        }
      }
    }
    Optional<BadRowCounter.Skipped> first =
        blocks.stream()
            .flatMap(block -> Stream.ofNullable(block.firstBadRow()))
            .min(Comparator.comparing(BadRowCounter.Skipped::location));
    return new LaneSurvey(
        blocks.stream().mapToInt(Block::rows).toArray(),
        Collections.unmodifiableMap(labels),
        blocks.stream().mapToLong(Block::entries).sum(),
        blocks.stream().mapToLong(Block::highestKey).max().orElse(-1),
        blocks.stream().mapToDouble(Block::weight).sum(),
        blocks.stream().anyMatch(Block::hasValues),
        skippedLines,
        blocks.stream().mapToLong(Block::badRows).sum(),
        first.isPresent() ? first.get().describe(context.forAnotherThread().opener()) : null);
  }
}
