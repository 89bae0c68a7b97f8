package io.weft.engine.model;

import static java.util.Objects.requireNonNull;

import io.weft.api.Learner;
import io.weft.api.Table;
import io.weft.api.Values;
import io.weft.data.schema.Rows;
import io.weft.engine.input.BatchLayout;
import io.weft.engine.input.Encoder;
import io.weft.engine.input.LaneBatch;
import io.weft.models.Model;
import io.weft.ps.table.KeyIndex;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.Partitions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Encodes parsed rows, and scores them with a saved model. For one thread. */
public final class Predictor {
  private final ModelCard card;
  private final Learner learner;
  private final Encoder encoder;
  private final SavedWeights weights;
  private final LaneBatch batch;

  public Predictor(SavedModel saved, Model model, Encoder encoder) throws IOException {
    this.card = saved.card();
    this.learner = model.learner();
    this.encoder = encoder;
    this.batch = new LaneBatch(new BatchLayout(model.tables(), card.schema()));
    this.weights = new SavedWeights(saved, model);
  }

  public ModelCard card() {
    return card;
  }

  /** What each of a {@link Prediction}'s values is called. */
  public List<String> valueNames() {
    return switch (card.target()) {
      case BINARY -> List.of("probability");
      case MULTICLASS ->
          card.encoding().classes().stream().map(name -> "probability_" + name).toList();
      case REGRESSION -> List.of("prediction");
      case CLUSTER -> List.of("cluster", "squared_distance");
      case PROJECTION ->
          Stream.concat(
                  IntStream.range(1, learner.scoresPerRow()).mapToObj(i -> "component_" + i),
                  Stream.of("squared_distance"))
              .toList();
    };
  }

  /** One prediction for each of the rows, of which there must be some. */
  public List<Prediction> predict(Rows raw) {
    encoder.encode(raw, batch.content());
    batch.index();
    int width = learner.scoresPerRow();
    float[] scores = new float[raw.size() * width];
    learner.predict(batch, weights.of(batch), scores);
    return IntStream.range(0, raw.size())
        .mapToObj(row -> read(scores, row * width, width))
        .toList();
  }

  private Prediction read(float[] scores, int at, int width) {
    List<String> classes = card.encoding().classes();
    DoubleStream own = IntStream.range(at, at + width).mapToDouble(i -> scores[i]);
    return switch (card.target()) {
      case BINARY ->
          new Prediction(
              classes.get(scores[at] > 0 ? 1 : 0), List.of(1 / (1 + StrictMath.exp(-scores[at]))));
      case MULTICLASS -> {
        double logSum = ClassScores.logSum(scores, at, width);
        yield new Prediction(
            classes.get(ClassScores.best(scores, at, width)),
            own.map(score -> StrictMath.exp(score - logSum)).boxed().toList());
      }
      case REGRESSION -> new Prediction(null, List.of(card.encoding().label().undo(scores[at])));
      case CLUSTER, PROJECTION -> new Prediction(null, own.boxed().toList());
    };
  }

  /** Looks a batch's weights up in a saved model. For one thread. */
  private static final class SavedWeights {
    private record Sparse(
        int table, int width, long rows, Tensor.Mapped keys, Tensor.Mapped values) {}

    private final List<Sparse> sparse = new ArrayList<>();
    private final Parameters weights;

    SavedWeights(SavedModel saved, Model model) throws IOException {
      saved.card().checkTables(model);
      weights = new Parameters(model.tables(), Partitions.ALL);
      weights.zero();
      Map<String, Tensor> tensors =
          model.tables().isEmpty() ? Map.of() : Tensor.allIn(saved.weightsFile());
      for (int t = 0; t < model.tables().size(); t++) {
        Table table = model.tables().get(t);
        Tensor.Mapped values = requireNonNull(tensors.get(table.name())).map();
        if (table.isSparse()) {
          Tensor keys = requireNonNull(tensors.get(table.name() + ".keys"));
          sparse.add(new Sparse(t, table.width(), keys.length() / Long.BYTES, keys.map(), values));
        } else {
          for (int j = 0; j < table.width(); j++) {
            weights.values(t)[j] = values.getFloat(j);
          }
        }
      }
    }

    /**
     * The weights for a batch's keys, with zeros for a key that training never met. The result is
     * valid until the next call.
     */
    Values of(LaneBatch batch) {
      weights.useKeys(batch.keys()).fit();
      for (Sparse table : sparse) {
        float[] into = weights.values(table.table());
        KeyIndex keys = weights.keysOf(table.table());
        for (int slot = 0; slot < keys.size(); slot++) {
          long row = find(table, keys.key(slot));
          for (int j = 0; j < table.width(); j++) {
            into[slot * table.width() + j] =
                row < 0 ? 0 : table.values().getFloat(row * table.width() + j);
          }
        }
      }
      return weights;
    }

    private static long find(Sparse table, long key) {
      long low = 0;
      long high = table.rows();
      while (low < high) {
        long middle = (low + high) >>> 1;
        if (table.keys().getLong(middle) < key) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low < table.rows() && table.keys().getLong(low) == key ? low : -1;
    }
  }
}
