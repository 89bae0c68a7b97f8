package io.weft.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.Assume.assumeFalse;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import io.weft.api.Table;
import io.weft.checkpoint.Checkpoint;
import io.weft.checkpoint.CheckpointStore;
import io.weft.client.ClientMain;
import io.weft.core.Json;
import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.control.PassResult;
import io.weft.core.control.TaskState;
import io.weft.core.features.FeatureRules;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.ModelOrigin;
import io.weft.core.status.Summary;
import io.weft.core.storage.ModelPart;
import io.weft.core.task.Disk;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.task.Server;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LearningSettings;
import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingMethod;
import io.weft.core.training.TrainingPosition;
import io.weft.data.format.ReadOptions;
import io.weft.data.plan.InputPlan;
import io.weft.data.schema.KeyScheme;
import io.weft.engine.HadoopDisk;
import io.weft.engine.Learners;
import io.weft.engine.Scorer;
import io.weft.engine.TaskFactory;
import io.weft.engine.aggregator.AggregatorState;
import io.weft.engine.input.SparseScaling;
import io.weft.engine.model.ModelCard;
import io.weft.engine.model.ModelExport;
import io.weft.engine.model.Prediction;
import io.weft.engine.model.SavedModel;
import io.weft.engine.model.ShardExport;
import io.weft.ps.keys.Partitions;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.Shard;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/**
 * The checkpoints and models that each release stored, as {@code src/fixtures/make} recorded them,
 * open whole.
 */
@RunWith(Parameterized.class)
public class FixturesTest {
  private static final Path FIXTURES = Path.of("../src/fixtures");

  private static final ModelOrigin ORIGIN =
      new ModelOrigin("", "", List.of(), 1, 1, 1, 1, Map.of());

  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  private final Configuration conf = new Configuration();
  private final Path output;
  private final Summary summary;
  private final ModelCard card;
  private final List<Checkpoint> chain;

  public FixturesTest(Path job) throws IOException {
    output = FIXTURES.resolve(job).toRealPath();
    summary = Json.read(Files.readString(output.resolve("summary.json")), Summary.class);
    card = SavedModel.open(output.resolve("model"), () -> {}).card();
    CheckpointStore store = new CheckpointStore(conf);
    chain =
        store.chain(
            store
                .list(new org.apache.hadoop.fs.Path("file", null, output + ".checkpoints"))
                .get(0));
  }

  @Parameterized.Parameters(name = "{0}")
  public static List<Path> jobs() throws IOException {
    try (Stream<Path> files = Files.walk(FIXTURES)) {
      List<Path> jobs =
          files
              .filter(file -> file.endsWith("options"))
              .map(file -> FIXTURES.relativize(file.getParent()))
              .sorted()
              .toList();
      assertThat(jobs)
          .filteredOn(job -> job.startsWith("0.1.0"))
          .as("the first release's")
          .hasSize(9);
      return jobs;
    }
  }

  @Test
  public void theSameCommandIsTheSameJob() throws IOException {
    Map<String, String> then =
        Maps.filterKeys(
            newest().fingerprint(),
            flag -> !flag.equals("--input") && !flag.equals("--validation"));

    Map<String, String> upgraded = new TreeMap<>(then);
    upgraded.putIfAbsent("--features", "0.1.0");
    assertThat(settings().fingerprint()).isEqualTo(Settings.withNewerOptions(upgraded));
  }

  @Test
  public void aServerRestoresTheCheckpointAndAWorkerExportsItsModel() throws Exception {
    TrainingPosition position = Json.read(newest().state(), TrainingPosition.class);
    TaskFactory factory = factory();
    BlockingQueue<Runnable> thread = new LinkedBlockingQueue<>();
    Server server =
        factory.server(
            card.encoding(),
            "localhost",
            thread::add,
            (generation, stage, cut) ->
                assertThat(stage).isNotInstanceOf(TaskState.Stage.Damaged.class));
    int epochs = factory.settings().get(Options.EPOCHS);
    Schedule schedule =
        new Schedule(
            position.cursors().size(),
            epochs,
            position.cursors().get(0),
            summary.rowsPerEpoch().get(0));

    server.onOrders(new Assignment.Serve(1, 0, 1, schedule, newest().path().toString(), null));
    thread.poll(1, TimeUnit.MINUTES).run();

    assertThat(server.progress().updates()).isPositive().isEqualTo(newest().step());
    // An increment is of a job that was not finished, which UpgradeIT takes to its end.
    if (newest().base() == null) {
      Assignment.Export export =
          new Assignment.Export(
              newest().path().toString(),
              scratch.newFolder().toString(),
              null,
              List.of(),
              List.of(),
              ORIGIN,
              null);
      if (card.work() == TrainingMethod.GRADIENT) {
        assertThat(
                exportAsServers(
                    export, LearningSettings.of(factory.settings(), schedule, card.encoding())))
            .isEqualTo(summary.modelSha256());
      } else if (card.work() == TrainingMethod.PASSES) {
        List<TaskState> reports = new ArrayList<>();
        factory
            .worker(null, Runnable::run, reports::add)
            .onOrders(new Message.Orders(1, 1, export, card.encoding()));
        assertThat(reports)
            .endsWith(
                new TaskState.Worker(1, List.of(), new PassResult.Exported(summary.modelSha256())));
      } else {
        // XGBoost's library needs more than a JDK, and a booster of this release is saved as it is.
        assertThat(
                Hashing.sha256()
                    .hashBytes(
                        AggregatorState.read(new HadoopDisk(() -> conf), export.checkpoint(), 0)
                            .bytes()))
            .hasToString(summary.modelSha256());
      }
    }
  }

  private String exportAsServers(Assignment.Export export, LearningSettings learning)
      throws IOException {
    Disk disk = new HadoopDisk(() -> conf);
    List<Table> tables =
        Learners.load(
                card.model(),
                card.params(),
                Learners.shapeOf(card, 1, 0),
                getClass().getClassLoader())
            .tables();
    Shard shard = new Shard(tables, Partitions.ALL, learning, new TaskThreads(1));
    disk.read(export.checkpoint(), shard::needs, in -> shard.load(in, () -> {}));
    ModelPart part =
        new ShardExport(tables, shard, SparseScaling.none(), disk, () -> {})
            .write(export.folder(), 0, 1);
    Parameters dense = shard.newParameters();
    shard.read(dense);
    return new ModelExport(card, tables, disk, ModelExport.MOST_IN_ONE_FILE, () -> {})
        .fromParts(
            new Assignment.Export(
                export.checkpoint(), export.folder(), null, List.of(part), List.of(), ORIGIN, null),
            dense,
            Map.of());
  }

  @Test
  public void theModelScoresItsRowsAsTheReleaseValidatedThem() throws IOException {
    assumeFalse(
        "XGBoost's library needs more than a JDK, so frameworks/BoostingIT scores this model.",
        card.work() == TrainingMethod.BOOSTING);
    Scorer scorer = Scorer.load(output.resolve("model"));
    List<String> lines =
        Files.readAllLines(
            output.resolveSibling(card.schema().isTable() ? "input/plants.csv" : "input/rows"));
    double loss =
        card.schema().isTable()
            ? lines.stream()
                .skip(1)
                .mapToDouble(line -> lossOfCells(scorer, lines.get(0), line))
                .sum()
            : lines.stream().mapToDouble(line -> lossOfPairs(scorer, line)).sum();
    double mean = loss / Summary.numbersIn(summary.validation()).get("rows").doubleValue();

    switch (card.target()) {
      case BINARY, MULTICLASS -> assertValidated("logloss", mean);
      case REGRESSION -> assertValidated("rmse", Math.sqrt(mean));
      case CLUSTER -> assertValidated("inertia", loss);
      case PROJECTION -> assertValidated("reconstructionError", mean);
    }
  }

  private void assertValidated(String measure, double now) {
    double then = Summary.numbersIn(summary.validation()).get(measure).doubleValue();
    assertThat(now).as(measure).isCloseTo(then, within(1e-6 + 1e-5 * then));
  }

  private double lossOfCells(Scorer scorer, String header, String line) {
    List<String> names = Splitter.on(',').splitToList(header);
    Map<String, String> cells =
        Maps.toMap(names, name -> Splitter.on(',').splitToList(line).get(names.indexOf(name)));
    return lossOf(scorer.score(cells), cells.get(card.schema().label()));
  }

  /** Every value in the file is 1. */
  private double lossOfPairs(Scorer scorer, String line) {
    List<String> words = Splitter.on(' ').splitToList(line.replace(":1", ""));
    long[] indices = words.stream().skip(1).mapToLong(Long::parseLong).toArray();
    float[] ones = new float[indices.length];
    Arrays.fill(ones, 1);
    return lossOf(scorer.score(indices, ones), words.get(0));
  }

  private double lossOf(Prediction said, String label) {
    List<String> classes = card.encoding().classes();
    return switch (card.target()) {
      case BINARY -> -Math.log(classes.indexOf(label) == 1 ? said.value() : 1 - said.value());
      case MULTICLASS -> -Math.log(said.values().get(classes.indexOf(label)));
      case REGRESSION -> Math.pow(said.value() - Double.parseDouble(label), 2);
      case CLUSTER, PROJECTION -> Iterables.getLast(said.values());
    };
  }

  private Checkpoint newest() {
    return Iterables.getLast(chain);
  }

  private Settings settings() throws IOException {
    List<String> words =
        new ArrayList<>(
            List.of(
                "submit",
                "--output",
                scratch.getRoot() + "/out",
                "--checkpoint-dir",
                output + ".checkpoints",
                "-D",
                "fs.viewfs.mounttable.fixtures.link./input="
                    + output.resolveSibling("input").toUri()));
    words.addAll(Splitter.on(' ').splitToList(Files.readString(output.resolve("options")).strip()));
    return ClientMain.check(words, conf, System.err).orElseThrow();
  }

  /** With plans of no input, which an export does not read. */
  private TaskFactory factory() throws IOException {
    Path files = scratch.newFolder().toPath();
    ReadOptions reading =
        new ReadOptions(
            card.target(),
            null,
            null,
            true,
            null,
            null,
            List.of(),
            List.of(),
            List.of(),
            ReadOptions.Typing.by(KeyScheme.PLACE));
    for (String name : List.of(JobFiles.INPUT_PLAN, JobFiles.VALIDATION_PLAN)) {
      try (OutputStream out = Files.newOutputStream(files.resolve(name))) {
        InputPlan.list(conf, List.of(), 1, reading, card.schema(), true).write(out);
      }
    }
    return new TaskFactory(
        settings(),
        new JobType.Training(
            card.work(),
            card.target(),
            null,
            new FeatureRules(
                card.schema().columns(), null, List.of(), List.of(), null, 1, false, false),
            1),
        () -> conf,
        files,
        Map.of(),
        files,
        new ProgressMonitor(System::nanoTime));
  }
}
