package io.weft.bench;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.weft.core.task.TaskThreads;
import io.weft.engine.Scorer;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What saved models cost: saving and loading ten times the keys, and {@code Scorer} on one thread
 * and on two.
 */
final class SavedModels {
  private static final int KEYS_IN_A_ROW = 10;
  private static final int SCORED_ROWS = 20_000;
  private static final Duration TIMED = Duration.ofSeconds(3);

  private SavedModels() {}

  static void saveAndLoad(Workbench bench) throws IOException {
    measureTenfold(bench, "logistic", 2_000_000, job -> job);
    measureTenfold(
        bench,
        "fm of 256 factors",
        420_000,
        job -> job.with("--model fm --optimizer sgd").withParam("factors", 256));
  }

  static void score(Workbench bench) throws IOException {
    Path rows =
        bench.write(new ClickGenerator(), ClickGenerator.Form.CSV_OF_WORDS, 300_000, "rows");
    List<String> lines = Files.readAllLines(rows).subList(0, 1 + SCORED_ROWS);
    List<String> names = Splitter.on(',').splitToList(lines.get(0));
    List<Map<String, String>> cells = new ArrayList<>();
    for (String line : Iterables.skip(lines, 1)) {
      Iterator<String> values = Splitter.on(',').split(line).iterator();
      cells.add(new HashMap<>(Maps.toMap(names, name -> values.next())));
    }
    for (String model : List.of("logistic", "fm")) {
      Path output = bench.folder().resolve(model);
      bench.time(
          Submission.of(rows.toUri(), output.toUri())
              .with("--epochs 1 --model " + model)
              .with("--label", names.get(0)));
      Scorer scorer = Scorer.load(output.resolve("model"));
      Map<String, Runnable> ways =
          ImmutableMap.of(
              "a row at a time",
              () -> cells.forEach(scorer::score),
              "in batches",
              () -> scorer.score(cells));
      ways.forEach(
          (way, work) -> {
            rowsPerSecond(2, work);
            for (int round = 0; round < Workbench.ROUNDS; round++) {
              double one = rowsPerSecond(1, work);
              double two = rowsPerSecond(2, work);
              String name = "%s, %s".formatted(model, way);
              bench.results().add(name + ", rows/s on 1 thread", one);
              bench.results().add(name + ", 2 threads over 1", two / one);
            }
          });
    }
  }

  private static double rowsPerSecond(int threads, Runnable scoreAll) {
    return new TaskThreads(threads)
            .map(
                Collections.nCopies(threads, scoreAll),
                (thread, work) -> {
                  Stopwatch watch = Stopwatch.createStarted();
                  long rows = 0;
                  for (; watch.elapsed().compareTo(TIMED) < 0; rows += SCORED_ROWS) {
                    work.run();
                  }
                  return rows * 1e9 / watch.elapsed().toNanos();
                })
            .stream()
            .mapToDouble(Double::doubleValue)
            .sum();
  }

  private static void measureTenfold(
      Workbench bench, String name, int keys, UnaryOperator<Submission> model) throws IOException {
    Path few = write(bench, 10_000);
    List<Path> inputs = List.of(write(bench, keys), write(bench, 10 * keys));
    for (int round = 0; round < Workbench.ROUNDS; round++) {
      Map<String, double[]> seconds = ImmutableMap.of("save", new double[2], "load", new double[2]);
      for (int size = 0; size < inputs.size(); size++) {
        Map<String, Double> saving =
            phasesOf(
                bench,
                model.apply(Submission.of(inputs.get(size).toUri(), "first")).with("--servers 3"));
        Map<String, Double> loading =
            phasesOf(
                bench,
                model
                    .apply(Submission.of(few.toUri(), "second"))
                    .with("--servers 2 --init-model first"));
        requireNonNull(seconds.get("save"))[size] = requireNonNull(saving.get("writing the model"));
        requireNonNull(seconds.get("load"))[size] =
            requireNonNull(loading.get("loading the model into the servers"));
        for (String folder : List.of("first", "second")) {
          bench.cluster().hdfs().delete(new org.apache.hadoop.fs.Path(folder), true);
        }
      }
      seconds.forEach(
          (what, times) -> {
            bench.results().add("%s, seconds to %s %,d keys".formatted(name, what, keys), times[0]);
            bench
                .results()
                .add("%s, seconds to %s %,d keys".formatted(name, what, 10 * keys), times[1]);
            bench.results().add("%s, ratio to %s".formatted(name, what), times[1] / times[0]);
          });
    }
  }

  private static Map<String, Double> phasesOf(Workbench bench, Submission job) throws IOException {
    Map<String, Double> phases =
        bench
            .cluster()
            .weft(job.with("--epochs 1 --server-memory 4g --checkpoint-every 1h").words())
            .expect(0)
            .summary()
            .phases();
    bench
        .cluster()
        .hdfs()
        .delete(new org.apache.hadoop.fs.Path(job.output() + ".checkpoints"), true);
    return phases;
  }

  /** Rows that have so many distinct random keys. */
  private static Path write(Workbench bench, int keys) throws IOException {
    Random random = new Random(keys);
    Iterable<String> lines =
        () ->
            IntStream.range(0, keys / KEYS_IN_A_ROW)
                .mapToObj(
                    row ->
                        row % 2
                            + random
                                .longs(KEYS_IN_A_ROW, 0, Long.MAX_VALUE)
                                .mapToObj(key -> " " + key + ":1")
                                .collect(Collectors.joining()))
                .iterator();
    return Files.write(bench.folder().resolve(keys + ".libsvm"), lines);
  }
}
