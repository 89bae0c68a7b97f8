package io.weft.engine;

import io.weft.core.training.TrainingMethod;
import io.weft.engine.input.Encoder;
import io.weft.engine.model.ModelCard;
import io.weft.engine.model.Predictor;
import io.weft.engine.model.SavedModel;
import io.weft.engine.model.SavedWeights;
import io.weft.engine.model.WeightSource;
import io.weft.models.Model;
import java.io.IOException;
import java.util.function.Supplier;

/**
 * A saved model that is ready to score, on any number of threads. Each gets a learner of its own,
 * and all share the weights. Safe for any thread. {@link Scorer} loads this class where there is no
 * SLF4J, so it must not log.
 */
public final class ScoringModel {
  private final ModelCard card;
  private final TrainingKind kind;
  private final Supplier<Model> learners;
  private final Supplier<WeightSource> weights;
  private final byte[] booster;

  private ScoringModel(
      ModelCard card, Supplier<Model> learners, Supplier<WeightSource> weights, byte[] booster) {
    this.card = card;
    this.learners = learners;
    this.weights = weights;
    this.booster = booster;
    kind = TrainingKind.of(card);
  }

  /**
   * A model whose weights are mapped from a local disk. If it is a user's own class, {@code loader}
   * must be able to load it.
   */
  public static ScoringModel of(SavedModel saved, int threads, int gpus, ClassLoader loader)
      throws IOException {
    ModelCard card = saved.card();
    return new ScoringModel(
        card,
        () -> Learners.load(card, threads, gpus, loader),
        new SavedWeights(saved, Learners.load(card, 1, 0, loader))::forOneThread,
        card.work() == TrainingMethod.BOOSTING ? saved.bytes() : new byte[0]);
  }

  /** A model whose weights come from elsewhere. */
  static ScoringModel of(
      ModelCard card, Supplier<WeightSource> weights, int threads, int gpus, ClassLoader loader) {
    return new ScoringModel(
        card, () -> Learners.load(card, threads, gpus, loader), weights, new byte[0]);
  }

  public Predictor newPredictor() {
    return new Predictor(
        card,
        newModel(),
        Encoder.forSavedModel(kind.style, card.schema(), card.encoding()),
        newWeights());
  }

  Model newModel() {
    Model model = learners.get();
    kind.restore(model.learner(), booster);
    return model;
  }

  WeightSource newWeights() {
    return weights.get();
  }
}
