package io.weft.models;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.api.Batch;
import io.weft.api.PassTrainer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Runs a {@link PassTrainer} as a job would. */
record Passes(TableValues weights, PassTrainer.Merged last) {
  static Passes run(Model model, List<List<Batch>> lanes, long seed) {
    return run(model, lanes, seed, Integer.parseInt(model.learner().defaults().get("epochs")));
  }

  static Passes run(Model model, List<List<Batch>> lanes, long seed, int epochs) {
    PassTrainer trainer = (PassTrainer) model.learner();
    SplittableRandom random = new SplittableRandom(seed);
    PassTrainer.Merged last = new PassTrainer.Merged(new double[0], 0, false);
    for (int pass = 0; pass < epochs && !last.done(); pass++) {
      double[] state = last.state().clone();
      List<double[]> values =
          lanes.stream().map(lane -> trainer.scan(state, lane, random.split())).toList();
      assertThat(state).containsExactly(last.state());
      last = trainer.merge(state, values, random.split());
    }
    TableValues weights = new TableValues(model, 0);
    trainer.finish(last.state(), weights);
    return new Passes(weights, last);
  }

  /** Cuts rows into batches and deals them to three lanes, which lie between two empty ones. */
  static List<List<Batch>> deal(float[][] rows, int batchSize) {
    List<List<Batch>> lanes = Stream.<List<Batch>>generate(ArrayList::new).limit(5).toList();
    for (int from = 0; from < rows.length; from += batchSize) {
      int to = Math.min(from + batchSize, rows.length);
      lanes.get(1 + from / batchSize % 3).add(new MatrixBatch(Arrays.copyOfRange(rows, from, to)));
    }
    return lanes;
  }
}
