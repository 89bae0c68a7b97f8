package io.weft.engine.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.api.ColumnType;
import io.weft.api.Target;
import io.weft.core.Json;
import io.weft.core.features.Column;
import io.weft.core.features.Encoding;
import io.weft.core.features.FeatureRules;
import io.weft.core.features.ProfileMerger;
import io.weft.core.job.JobType;
import io.weft.core.settings.Features;
import io.weft.core.settings.Settings;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.TrainingMethod;
import io.weft.data.cache.ParsedCache;
import io.weft.data.format.ReadOptions;
import io.weft.data.plan.InputPlan;
import io.weft.data.plan.Scan;
import io.weft.data.schema.ColumnParser;
import io.weft.data.schema.KeyScheme;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/**
 * Training, {@code predict} and {@code Scorer} make the same features of a row, for every type and
 * every kind of model.
 */
public class SameFeaturesTest {
  private static final int SEEDS = 5;
  private static final int ROWS = 400;
  private static final Configuration CONF = new Configuration();

  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  @Test
  public void withAutomaticFeaturesAndCrosses() throws IOException {
    // The word with the tags, and the amount with the count and the time.
    assertSame(Encoder.Style.STANDARDISED, Features.AUTO, List.of(List.of(4, 8), List.of(0, 1, 7)));
  }

  @Test
  public void withPlainFeatures() throws IOException {
    assertSame(Encoder.Style.STANDARDISED, Features.PLAIN, List.of(List.of(0, 4)));
  }

  @Test
  public void forTrees() throws IOException {
    assertSame(Encoder.Style.NUMBERED, Features.AUTO, List.of());
  }

  @Test
  public void forAUsersClass() throws IOException {
    assertSame(Encoder.Style.STANDARDISED, null, List.of());
  }

  private void assertSame(Encoder.Style style, Features features, List<List<Integer>> crosses)
      throws IOException {
    for (int seed = 0; seed < SEEDS; seed++) {
      RandomTable table = new RandomTable(seed, ROWS);
      Path folder = scratch.newFolder().toPath();
      Path orc = table.writeOrc(folder.resolve("rows.orc"));
      KeyScheme scheme = features == null ? KeyScheme.PLACE : KeyScheme.NAME;
      InputPlan plan = plan(orc, scheme, null);
      boolean forTrees = style == Encoder.Style.NUMBERED;
      FeatureRules rules =
          new FeatureRules(
              plan.schema().columns(), features, List.of(), crosses, null, 1, forTrees, false);
      PlannedInput input =
          new PlannedInput(
              plan,
              plan.withoutFiles(),
              new Settings(Map.of()),
              new JobType.Training(TrainingMethod.GRADIENT, Target.BINARY, null, rules, 1),
              style,
              CONF,
              new ParsedCache(1 << 26, folder),
              () -> {});
      LaneRowCounts lane = input.survey(0);
      ProfileMerger merger = new ProfileMerger(Target.BINARY, rules, false, forTrees);
      merger.add(input.profile(lane));
      input.adopt(merger.encoding());
      Rows trained = new Rows();
      input.readTraining(lane, 0, 0, ROWS, trained);

      // What scores has only what the model's folder holds.
      Schema schema = Json.read(Json.write(plan.schema()), Schema.class);
      Encoder saved =
          Encoder.forSavedModel(
              style, schema, Json.read(Json.write(merger.encoding()), Encoding.class));
      Rows given = new Rows();
      table.rows.forEach(row -> new ColumnParser(schema, null).addRow(row, given));
      List<Map<Long, Float>> scored = encode(saved, given);

      assertThat(featuresOf(trained))
          .as("training, seed %s", seed)
          .containsExactlyInAnyOrderElementsOf(scored);
      assertThat(predicted(saved, plan(orc, scheme, schema)))
          .as("predict on ORC, seed %s", seed)
          .isEqualTo(scored);
      assertThat(predicted(saved, plan(table.writeCsv(folder.resolve("rows.csv")), scheme, schema)))
          .as("predict on CSV, seed %s", seed)
          .isEqualTo(scored);
      assertThat(IntStream.range(0, trained.entries()).map(trained::column).distinct().count())
          .as("columns with features")
          .isEqualTo(schema.columns().size());
      if (features != null) {
        assertThat(schema.columns())
            .extracting(Column::type)
            .containsAll(List.of(ColumnType.values()));
      }
    }
  }

  private static InputPlan plan(Path file, KeyScheme scheme, Schema known) throws IOException {
    ReadOptions options =
        new ReadOptions(
            Target.BINARY,
            null,
            null,
            true,
            "y",
            null,
            List.of(),
            List.of(),
            List.of(),
            ReadOptions.Typing.by(scheme));
    return InputPlan.list(
        CONF,
        List.of(new org.apache.hadoop.fs.Path(file.toUri())),
        1,
        options,
        known,
        known == null);
  }

  private static List<Map<Long, Float>> predicted(Encoder encoder, InputPlan plan)
      throws IOException {
    List<Map<Long, Float>> all = new ArrayList<>();
    Scan.lane(plan, CONF, 0, 0, () -> {}, (rows, ids, bad) -> all.addAll(encode(encoder, rows)));
    return all;
  }

  private static List<Map<Long, Float>> encode(Encoder encoder, Rows raw) {
    Rows encoded = new Rows();
    encoder.encode(raw, encoded);
    return featuresOf(encoded);
  }

  /** Throws if a row has a feature twice. */
  private static List<Map<Long, Float>> featuresOf(Rows rows) {
    return IntStream.range(0, rows.size())
        .mapToObj(
            row ->
                IntStream.range(rows.start(row), rows.end(row))
                    .boxed()
                    .collect(Collectors.toMap(rows::key, rows::value)))
        .toList();
  }
}
