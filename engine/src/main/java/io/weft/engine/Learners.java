package io.weft.engine;

import io.weft.core.training.Encoding;
import io.weft.engine.boost.BoostedTrees;
import io.weft.models.Model;
import io.weft.models.Shape;
import java.util.List;
import java.util.Map;

/** Makes any model by its name: those of {@link Model}, and boosted trees. */
public final class Learners {
  private Learners() {}

  /**
   * Makes a new instance.
   *
   * @throws BadModelException if there is no such model, or it does not take these parameters
   */
  public static Model load(
      String name, Map<String, String> params, Shape shape, ClassLoader loader) {
    return name.equals(BoostedTrees.NAME)
        ? new Model(new BoostedTrees(params, shape), List.of())
        : Model.load(name, params, shape, loader);
  }

  public static Shape shapeOf(Encoding encoding, int threads, int gpus) {
    return new Shape(
        encoding.classes().size(),
        Math.max(1, encoding.columns().size()),
        encoding.features(),
        encoding.entriesPerRow(),
        threads,
        gpus);
  }
}
