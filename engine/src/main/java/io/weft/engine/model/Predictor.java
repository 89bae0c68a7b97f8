package io.weft.engine.model;

import io.weft.api.Learner;
import io.weft.data.schema.Rows;
import io.weft.engine.input.Encoder;
import io.weft.engine.input.LaneBatch;
import io.weft.models.Model;
import java.io.IOException;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Scores rows, as they were read, with a saved model. For one thread. */
public final class Predictor {
  private final ModelCard card;
  private final Learner learner;
  private final Encoder encoder;
  private final SavedWeights weights;
  private final LaneBatch batch = new LaneBatch();

  public Predictor(SavedModel saved, Model model, Encoder encoder) throws IOException {
    this.card = saved.card();
    this.learner = model.learner();
    this.encoder = encoder;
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
    learner.predict(batch, weights.of(batch.keys()), scores);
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
}
