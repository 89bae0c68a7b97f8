package io.weft.client.job;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.weft.client.model.ModelFolder;
import io.weft.core.HumanReadable;
import io.weft.core.features.Column;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.OptimizerKind;
import io.weft.core.training.TrainingMethod;
import io.weft.data.file.FileOpener;
import io.weft.data.format.InputLayout;
import io.weft.data.format.LayoutInference;
import io.weft.data.format.ReadOptions;
import io.weft.data.plan.InputPlan;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.KeyScheme;
import io.weft.data.schema.Schema;
import io.weft.engine.model.ModelCard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * The model of {@code --init-model}: which columns it gains from the input, and what the user is
 * told that it keeps.
 */
record InitialModel(ModelFolder saved) {
  /**
   * The input's columns that no job of the chain has met. One that was left out stays out, unless
   * an option gives it a type.
   */
  List<String> newColumns(InputLayout input, ReadOptions reading) {
    ModelCard card = saved.card();
    Set<@Nullable String> known = new HashSet<>(card.inputColumns());
    Stream.concat(reading.categorical().stream(), reading.typing().numeric().stream())
        .forEach(known::remove);
    known.addAll(Lists.transform(card.schema().columns(), Column::name));
    known.addAll(Arrays.asList(input.schema().label(), input.schema().weight()));
    known.addAll(card.schema().moreLabels());
    known.addAll(reading.ignore());
    // A model of format 1 does not say which columns it left out.
    return card.inputColumns().isEmpty()
        ? List.of()
        : input.fileColumns().stream().filter(name -> !known.contains(name)).toList();
  }

  /** Refuses to ignore a feature, whose weights would go on counting. */
  void checkKeepsFeatures(ReadOptions reading) {
    List<String> kept =
        saved.card().schema().columns().stream()
            .map(Column::name)
            .filter(reading.ignore()::contains)
            .toList();
    if (!kept.isEmpty()) {
      throw new BadSettingException(
          "--ignore names %s, but --init-model keeps its features. To do without one, train a new model."
              .formatted(InputExcerpt.names(kept, 8)));
    }
  }

  /** Only where keys go by name does a new column leave the others' weights as they are. */
  boolean canGainColumns() {
    return saved.card().work() == TrainingMethod.GRADIENT
        && saved.card().schema().hashing() == KeyScheme.NAME;
  }

  /**
   * The model's schema with those of the new columns that a new job would take as features, typed
   * as that would type them.
   */
  Schema withColumns(List<String> names, InputPlan plan, ReadOptions reading, Configuration conf)
      throws IOException {
    Schema known = plan.schema();
    ReadOptions afresh =
        new ReadOptions(
            reading.target(),
            reading.format(),
            reading.delimiter(),
            reading.header(),
            known.label(),
            known.weight(),
            reading.categorical(),
            reading.ignore(),
            List.of(),
            new ReadOptions.Typing(
                reading.typing().numeric(), known.missing(), null, known.hashing(), false, false));
    InputLayout inferred =
        new LayoutInference(new FileOpener(conf, () -> {}), plan.files(), afresh, null, true)
            .infer();
    return known.plus(
        requireNonNull(inferred).schema().columns().stream()
            .filter(column -> names.contains(column.name()))
            .toList());
  }

  /** {@code schema} is the job's. */
  String describe(Schema schema, OptimizerKind optimizer) {
    ModelCard card = saved.card();
    List<String> kept =
        new ArrayList<>(
            List.of(
                saved.keys() > 0
                    ? "the weights of " + HumanReadable.count(saved.keys(), "key")
                    : "its weights"));
    int columns = card.schema().columns().size();
    if (columns > 0) {
      kept.add("the features of " + HumanReadable.count(columns, "column"));
    }
    String state = "";
    if (card.work() == TrainingMethod.GRADIENT && saved.state().isEmpty()) {
      state = " It has no saved state, so the optimizer starts afresh.";
    } else if (card.work() == TrainingMethod.GRADIENT) {
      kept.add("the keys' counts and ages");
      if (card.updatesOf(optimizer) > 0) {
        kept.add("the optimizer's state");
      } else {
        state = " It had another --optimizer, so this one starts afresh.";
      }
    }
    List<String> gained = schema.columns().stream().skip(columns).map(Column::name).toList();
    return "Going on from %s, keeping %s.%s%s"
        .formatted(
            saved.folder(),
            String.join(", ", kept),
            state,
            gained.isEmpty()
                ? ""
                : " It gains %s: %s."
                    .formatted(
                        HumanReadable.count(gained.size(), "column"),
                        InputExcerpt.names(gained, 8)));
  }
}
