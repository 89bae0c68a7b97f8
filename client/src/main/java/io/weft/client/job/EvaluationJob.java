package io.weft.client.job;

import com.google.common.base.Ascii;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.Command;
import io.weft.client.cli.CommandException;
import io.weft.client.model.ModelFolder;
import io.weft.core.features.Classes;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.ModelChoice;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.Schema;
import io.weft.engine.model.ModelCard;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A job that measures a saved model on labelled rows, and perhaps a second one on the same rows.
 */
final class EvaluationJob extends ScoringJob {
  private final List<JobType.Evaluation.Measured> models = new ArrayList<>();

  EvaluationJob(ClientConfig config, Consumer<String> warnings) throws IOException {
    super(config, Command.EVALUATE, warnings);
    List<ModelFolder> all = new ArrayList<>(List.of(saved));
    if (settings().has(Options.AGAINST)) {
      all.add(openSavedModel(Options.AGAINST));
    }
    List<ModelFolder> served = place(all);
    warnOfIdleGpus(loadModel(Optional.of(saved.card())));
    Schema first = add(saved, JobFiles.SAVED_MODEL, JobFiles.INPUT_PLAN, served);
    warnOfLackingRoles(saved.card().schema(), first);
    adoptGroup(first, saved.card().target());
    if (all.size() > 1) {
      ModelCard rival = all.get(1).card();
      checkAlike(saved.card(), rival);
      loadModel(withModelOf(rival, new Settings(Map.of())), Optional.of(rival));
      Schema second = add(all.get(1), JobFiles.RIVAL_MODEL, JobFiles.VALIDATION_PLAN, served);
      checkSame(Options.LABEL, first.label(), second.label());
      checkSame(Options.WEIGHT, first.weight(), second.weight());
    }
  }

  @Override
  public JobType type() {
    return new JobType.Evaluation(saved.card().target(), models);
  }

  @Override
  String defaultName() {
    return "weft evaluate " + get(Options.MODEL);
  }

  @Override
  public String resultName() {
    return JobFiles.EVALUATION;
  }

  /** Adds a model to the job, and returns how it reads the input. */
  private Schema add(ModelFolder model, String name, String planFile, List<ModelFolder> served)
      throws IOException {
    ModelCard card = model.card();
    ship(model, name, served.contains(model));
    models.add(
        new JobType.Evaluation.Measured(
            name,
            new ModelChoice(model.folder().toString(), card.sha256()),
            card.encoding().classes(),
            card.encoding().label(),
            served.contains(model)));
    return list(
            Options.INPUT_PATHS,
            planFile,
            readOptions(card, List.of(), settings().find(Options.GROUP).orElse(null)),
            card.schema(),
            true)
        .schema();
  }

  private static void checkAlike(ModelCard model, ModelCard rival) {
    if (model.target() != rival.target()
        || !model.encoding().classes().equals(rival.encoding().classes())) {
      throw CommandException.refused(
          "The two models do not predict the same, so their measures cannot be compared. --model-dir: %s --against: %s Evaluate each alone."
              .formatted(describe(model), describe(rival)));
    }
  }

  private static String describe(ModelCard card) {
    return card.target().hasClasses()
        ? Classes.describe(card.target(), card.encoding().classes())
        : "A " + Ascii.toLowerCase(card.target().name()) + " model.";
  }

  private void checkSame(Option<String> role, @Nullable String first, @Nullable String second) {
    if (!Objects.equals(first, second) && saved.card().target().hasLabel()) {
      throw CommandException.refused(
          "--model-dir takes %s for its %s, and --against %s. Name the column for both with %s."
              .formatted(
                  first == null ? "no column" : InputExcerpt.name(first),
                  role.name(),
                  second == null ? "no column" : InputExcerpt.name(second),
                  role.flag()));
    }
  }
}
