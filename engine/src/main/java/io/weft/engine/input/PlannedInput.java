package io.weft.engine.input;

import com.google.common.collect.MapMaker;
import com.google.common.primitives.Ints;
import io.weft.api.Target;
import io.weft.core.FatalException;
import io.weft.core.SplitMix64;
import io.weft.core.features.Encoding;
import io.weft.core.features.FeatureRules;
import io.weft.core.features.LaneProfile;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.task.ObjectPool;
import io.weft.core.training.LaneRowCounts;
import io.weft.data.cache.Dataset;
import io.weft.data.cache.LaneSurvey;
import io.weft.data.cache.ParsedCache;
import io.weft.data.file.BadInputException;
import io.weft.data.plan.InputPlan;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * The files that the client planned, as a worker's {@link Input}. It reads training and validation
 * rows through one cache of parsed rows, and encodes them on their way out, so the cache does not
 * depend on the model. {@link Input} says which calls may be made on several threads.
 */
public final class PlannedInput implements Input {

  private final Dataset training;
  private final Dataset validation;
  private final Schema schema;
  private final Target target;
  private final FeatureRules rules;
  private final int lanes;
  private final Encoder.Style style;
  private final boolean collectsCategories;
  private final long seed;
  private final boolean validatesOnInput;
  private final Runnable onProgress;
  private final ObjectPool<Rows> rawRows = new ObjectPool<>(Rows::new);

  /** Each lane's list of rows per block, converted to an array once and not for every batch. */
  private final Map<List<Integer>, int[]> blockRows = new MapMaker().weakKeys().makeMap();

  private @Nullable ObjectPool<Encoder> encoders;

  /** Reads nothing yet. */
  public PlannedInput(
      InputPlan trainingPlan,
      InputPlan validationPlan,
      Settings settings,
      JobType.Training job,
      Encoder.Style style,
      Configuration conf,
      ParsedCache cache,
      Runnable onProgress) {
    int maxBadRows = settings.get(Options.MAX_BAD_ROWS);
    this.target = job.target();
    this.style = style;
    this.rules = job.rules();
    lanes = trainingPlan.lanes();
    // A job that starts from a saved model uses that model's categories.
    collectsCategories = style == Encoder.Style.NUMBERED && job.inherited() == null;
    training =
        new Dataset(
            trainingPlan,
            conf,
            cache,
            new Dataset.Rules(maxBadRows, collectsCategories),
            onProgress);
    // A model that is measured on its own input has that parsed once.
    validation =
        validationPlan.equals(trainingPlan)
            ? training
            : new Dataset(
                validationPlan, conf, cache, new Dataset.Rules(maxBadRows, false), onProgress);
    schema = trainingPlan.schema();
    validatesOnInput = trainingPlan.fingerprint().equals(validationPlan.fingerprint());
    seed = settings.get(Options.SEED);
    this.onProgress = onProgress;
  }

  /** Wraps a failure to read. Bad input is fatal to the job; any other failure may be temporary. */
  public static RuntimeException unchecked(IOException e) {
    return e instanceof BadInputException ? new FatalException(e) : new UncheckedIOException(e);
  }

  @Override
  public void hold(List<Integer> lanes) {
    training.hold(Ints.toArray(lanes));
    validation.hold(Ints.toArray(lanes));
  }

  @Override
  public void adopt(Encoding encoding) {
    adopt(encoding, () -> Encoder.forTraining(style, schema, encoding));
  }

  /** The same, for the weights of a saved model. */
  public void adoptSaved(Encoding encoding) {
    adopt(encoding, () -> Encoder.forSavedModel(style, schema, encoding));
  }

  private void adopt(Encoding encoding, Supplier<Encoder> newEncoder) {
    encoders = new ObjectPool<>(newEncoder);
    if (target.hasClasses()) {
      training.fixClasses(encoding.classes());
      validation.fixClasses(encoding.classes());
    }
  }

  @Override
  public LaneRowCounts survey(int lane) {
    try {
      LaneSurvey rows = training.survey(lane);
      LaneSurvey held = encoders == null ? LaneSurvey.EMPTY : validation.survey(lane);

      return new LaneRowCounts(
          lane,
          Ints.asList(rows.blockRows()),
          Ints.asList(held.blockRows()),
          rows.weight(),
          rows.badRows() + (validatesOnInput ? 0 : held.badRows()),
          rows.badRows() > 0 ? rows.firstBadRow() : held.firstBadRow(),
          rows.skippedLines() + (validatesOnInput ? 0 : held.skippedLines()));
    } catch (IOException e) {
      throw unchecked(e);
    }
  }

  @Override
  public LaneProfile profile(LaneRowCounts lane) {
    try {
      LaneSurvey survey = training.survey(lane.lane());
      Profiler profiler = new Profiler(schema, rules, collectsCategories, lane.trainingRows());
      // The rows are read only for the statistics of columns, of values that may need a scale, or
      // of a numeric label. Everything else is in the survey.
      boolean needsScales =
          survey.hasValues() && rules.features() != null && style == Encoder.Style.STANDARDISED;
      long rows =
          schema.isTable() || needsScales || target == Target.REGRESSION ? lane.trainingRows() : 0;
      Rows raw = rawRows.take();
      for (long from = 0; from < rows; from += LaneBatch.SCAN_ROWS) {
        long to = Math.min(rows, from + LaneBatch.SCAN_ROWS);
        training.read(lane.lane(), survey.blockRows(), seed, 0, from, to, raw);
        profiler.add(raw, this::asNumber);
        onProgress.run();
      }
      rawRows.give(raw);
      return profiler.of(
          lane.lane(), lanes, survey, keys -> training.categories(lane.lane(), keys));
    } catch (IOException e) {
      throw unchecked(e);
    }
  }

  @Override
  public void readTraining(LaneRowCounts lane, int epoch, long from, long to, Rows into) {
    read(training, lane.lane(), lane.training(), epoch, from, to, into);
  }

  @Override
  public void readValidation(LaneRowCounts lane, long from, long to, Rows into) {
    read(validation, lane.lane(), lane.validation(), 0, from, to, into);
  }

  /** Each process numbers the classes as it meets them, so a class goes by its name's hash. */
  private double asNumber(double label) {
    return target.hasClasses()
        ? SplitMix64.mix(training.className(label).hashCode()) * 0x1p-63
        : label;
  }

  private void read(
      Dataset dataset, int lane, List<Integer> blocks, int epoch, long from, long to, Rows into) {
    ObjectPool<Encoder> pool = Objects.requireNonNull(encoders);
    Encoder known = pool.take();
    Rows raw = rawRows.take();
    int[] counts = blockRows.computeIfAbsent(blocks, Ints::toArray);
    try {
      dataset.read(lane, counts, seed, epoch, from, to, known.changesNothing() ? into : raw);
    } catch (IOException e) {
      throw unchecked(e);
    }
    if (!known.changesNothing()) {
      known.encode(raw, into);
    }
    rawRows.give(raw);
    pool.give(known);
  }
}
