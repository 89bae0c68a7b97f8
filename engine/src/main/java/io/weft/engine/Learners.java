package io.weft.engine;

import io.weft.core.features.Column;
import io.weft.core.features.Encoding;
import io.weft.engine.boost.BoostedTrees;
import io.weft.engine.model.ModelCard;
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

  /** The same for a saved model, without its weights. */
  static Model load(ModelCard card, int threads, int gpus, ClassLoader loader) {
    return load(card.model(), card.params(), shapeOf(card, threads, gpus), loader);
  }

  public static Shape shapeOf(
      List<Column> columns, int labels, Encoding encoding, int threads, int gpus) {
    return new Shape(
        encoding.classes().size(),
        Math.max(1, columns.size()),
        encoding.features(),
        encoding.entriesPerRow(),
        threads,
        gpus,
        new Shape.OfTable(
            columns.stream().map(Column::name).toList(),
            columns.stream().map(Column::type).toList(),
            Column.numbersIn(columns),
            labels));
  }

  public static Shape shapeOf(ModelCard card, int threads, int gpus) {
    return shapeOf(
        card.schema().columns(),
        1 + card.schema().moreLabels().size(),
        card.encoding(),
        threads,
        gpus);
  }
}
