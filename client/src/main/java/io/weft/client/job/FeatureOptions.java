package io.weft.client.job;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.core.features.Column;
import io.weft.core.features.FeatureRules;
import io.weft.core.features.Recipe;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Features;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.training.TrainingMethod;
import io.weft.data.format.ReadOptions;
import io.weft.data.plan.InputPlan;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.KeyScheme;
import io.weft.data.schema.Labels;
import io.weft.data.schema.Schema;
import io.weft.engine.model.ModelCard;
import io.weft.models.Model;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Checks the options that shape a job's features against its model and its input's columns. */
record FeatureOptions(Settings settings, ModelTraits model) {
  /**
   * Whether Weft chooses the model's features. Other models are promised numbers under their
   * places.
   */
  boolean hasRecipe() {
    return Model.isBuiltIn(settings.get(Options.MODEL))
        && model.method() != TrainingMethod.PASSES
        && !isFirstRelease();
  }

  ReadOptions.Typing typing() {
    return new ReadOptions.Typing(
        settings.get(Options.NUMERIC),
        settings.find(Options.MISSING).orElse(null),
        settings.find(Options.GROUP).orElse(null),
        hasRecipe() ? KeyScheme.NAME : KeyScheme.PLACE,
        model.method() == TrainingMethod.PASSES,
        isFirstRelease());
  }

  /**
   * Throws {@link BadSettingException} for an option that does not fit. {@code initial} is the
   * model of {@code --init-model}.
   */
  FeatureRules rules(InputPlan plan, Optional<ModelCard> initial) {
    Schema schema = plan.schema();
    List<String> names = Lists.transform(schema.columns(), Column::name);
    String name = settings.get(Options.MODEL);
    if (Model.isBuiltIn(name) && !schema.moreLabels().isEmpty()) {
      throw new BadSettingException(
          "--model %s learns one label, and --label names several. Keep one.".formatted(name));
    }
    for (Table table : model.tables()) {
      for (String column : table.columns()) {
        if (!names.contains(column)) {
          throw new BadSettingException(
              "--model %s feeds its table %s from column %s, which is none of the input's features."
                  .formatted(name, table.name(), InputExcerpt.name(column)));
        }
      }
    }
    List<Integer> numeric =
        IntStream.range(0, names.size())
            .filter(place -> plan.layout().numeric().contains(names.get(place)))
            .boxed()
            .toList();
    List<List<Integer>> crosses =
        settings.get(Options.CROSS).stream()
            .map(cross -> crossOf(cross, schema.columns()))
            .distinct()
            .toList();
    Recipe saved = initial.map(card -> card.encoding().recipe()).orElse(null);
    if (initial.isPresent()
        && !crosses.isEmpty()
        && (saved == null || !crosses.equals(saved.crosses()))) {
      throw new BadSettingException(
          "--cross differs from what --init-model has, whose features are kept. Leave it out.");
    }
    return new FeatureRules(
        schema.columns(),
        hasRecipe() ? settings.get(Options.FEATURES) : null,
        numeric,
        crosses,
        positiveClass(schema, initial),
        1 + schema.moreLabels().size(),
        name.equals("mlp") || model.method() == TrainingMethod.BOOSTING,
        !schema.isTable() && model.tables().stream().filter(Table::isSparse).count() == 1);
  }

  private boolean isFirstRelease() {
    return settings.get(Options.FEATURES) == Features.FIRST_RELEASE;
  }

  private List<Integer> crossOf(String cross, List<Column> columns) {
    if (!hasRecipe() || model.method() != TrainingMethod.GRADIENT) {
      throw new BadSettingException("--cross is for the built-in gradient models. Leave it out.");
    }
    List<String> names = Lists.transform(columns, Column::name);
    List<Integer> places = new ArrayList<>();
    for (String name : Splitter.on(':').trimResults().split(cross)) {
      int place = names.indexOf(name);
      if (place < 0) {
        throw new BadSettingException(
            "--cross names %s, which is none of the features%s."
                .formatted(
                    InputExcerpt.of(name),
                    names.isEmpty()
                        ? ", since LibSVM has no columns"
                        : ": " + InputExcerpt.names(names, 30)));
      }
      if (!columns.get(place).isScalar() && !columns.get(place).categorical()) {
        throw new BadSettingException(
            "--cross names %s, which holds several numbers in a row. Cross categories, lists of them, numbers or times."
                .formatted(InputExcerpt.of(name)));
      }
      places.add(place);
    }
    if (places.size() < 2 || Set.copyOf(places).size() < places.size()) {
      throw new BadSettingException(
          "--cross has %s. It must be two or more different columns, as A:B."
              .formatted(InputExcerpt.of(cross)));
    }
    return places;
  }

  private @Nullable String positiveClass(Schema schema, Optional<ModelCard> initial) {
    String positive =
        settings
            .find(Options.POSITIVE_CLASS)
            .map(label -> Labels.classOf(label, schema.firstRelease()))
            .orElse(null);
    if (positive != null && model.target() != Target.BINARY) {
      throw new BadSettingException(
          "--positive-class is for a model of two classes, and --model %s is none. Leave it out%s."
              .formatted(
                  settings.get(Options.MODEL),
                  settings.get(Options.MODEL).equals("mlp")
                      ? ", or give --param task=binary"
                      : ""));
    }
    if (positive != null
        && initial.isPresent()
        && !initial.get().encoding().classes().get(1).equals(positive)) {
      throw new BadSettingException(
          "--positive-class differs from that of --init-model, whose classes are kept. Leave it"
              + " out.");
    }
    return positive;
  }
}
