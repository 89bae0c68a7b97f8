package io.weft.engine.model;

import io.weft.api.Learner;
import io.weft.data.schema.Rows;
import io.weft.engine.input.BatchLayout;
import io.weft.engine.input.Encoder;
import io.weft.engine.input.LaneBatch;
import io.weft.models.Model;
import io.weft.ps.keys.KeyNumberer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Encodes parsed rows, and scores them with a saved model. For one thread. */
public final class Predictor {
  private final ModelCard card;
  private final Learner learner;
  private final Encoder encoder;
  private final WeightSource weights;
  private final LaneBatch batch;
  private final KeyNumberer numberer = new KeyNumberer();

  public Predictor(ModelCard card, Model model, Encoder encoder, WeightSource weights) {
    this.card = card;
    this.learner = model.learner();
    this.encoder = encoder;
    this.batch = new LaneBatch(new BatchLayout(model.tables(), card.schema()));
    this.weights = weights;
  }

  public ModelCard card() {
    return card;
  }

  /**
   * What each of a {@link Prediction}'s values is called, for a model with so many scores in a row.
   */
  public static List<String> valueNames(ModelCard card, int scoresPerRow) {
    return switch (card.target()) {
      case BINARY -> List.of("probability");
      case MULTICLASS ->
          card.encoding().classes().stream().map(name -> "probability_" + name).toList();
      case REGRESSION -> List.of("prediction");
      case CLUSTER -> List.of("cluster", "squared_distance");
      case PROJECTION ->
          Stream.concat(
                  IntStream.range(1, scoresPerRow).mapToObj(i -> "component_" + i),
                  Stream.of("squared_distance"))
              .toList();
    };
  }

  public List<String> valueNames() {
    return valueNames(card, learner.scoresPerRow());
  }

  /** One prediction for each of the rows, of which there must be some. */
  public List<Prediction> predict(Rows raw) {
    encoder.encode(raw, batch.content());
    batch.index(numberer);
    int width = learner.scoresPerRow();
    float[] scores = new float[raw.size() * width];
    learner.predict(batch, weights.of(batch), scores);
    return IntStream.range(0, raw.size())
        .mapToObj(row -> read(scores, row * width, width))
        .toList();
  }

  private Prediction read(float[] scores, int at, int width) {
    List<String> classes = card.encoding().classes();
    return switch (card.target()) {
      case BINARY ->
          new Prediction(
              classes.get(scores[at] > 0 ? 1 : 0), List.of(1 / (1 + StrictMath.exp(-scores[at]))));
      case MULTICLASS -> {
        double logSum = ClassScores.logSum(scores, at, width);
        yield new Prediction(
            classes.get(ClassScores.best(scores, at, width)),
            values(width, j -> StrictMath.exp(scores[at + j] - logSum)));
      }
      case REGRESSION -> new Prediction(null, List.of(card.encoding().label().undo(scores[at])));
      case CLUSTER, PROJECTION -> new Prediction(null, values(width, j -> scores[at + j]));
    };
  }

  private static List<Double> values(int count, IntToDoubleFunction value) {
    Double[] values = new Double[count];
    Arrays.setAll(values, value::applyAsDouble);
    return List.of(values);
  }
}
