package io.weft.client.job;

import com.google.common.collect.Maps;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.Command;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.data.plan.InputPlan;
import io.weft.data.schema.InputExcerpt;
import io.weft.engine.model.ModelCard;
import io.weft.engine.model.Predictor;
import io.weft.engine.predict.PredictionColumns;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** A job that scores rows with a saved model. */
final class PredictionJob extends ScoringJob {
  PredictionJob(ClientConfig config, Consumer<String> warnings) throws IOException {
    super(config, Command.PREDICT, warnings);
    ModelCard card = saved.card();
    ship(saved, JobFiles.SAVED_MODEL, !place(List.of(saved)).isEmpty());
    ModelTraits model = loadModel(Optional.of(card));
    warnOfIdleGpus(model);
    InputPlan plan =
        list(
            Options.INPUT_PATHS,
            JobFiles.INPUT_PLAN,
            readOptions(card, get(Options.ID), null),
            card.schema(),
            false);
    List<String> written =
        PredictionColumns.of(
                get(Options.OUTPUT_FORMAT),
                plan.layout(),
                card.target(),
                Predictor.valueNames(card, model.scoresPerRow()))
            .names();
    for (int i = 0; i < plan.idNames().size(); i++) {
      if (!written.get(i).equals(plan.idNames().get(i))) {
        notes.add(
            "Column %s is written as %s, since its name is taken."
                .formatted(
                    InputExcerpt.name(plan.idNames().get(i)), InputExcerpt.name(written.get(i))));
      }
    }
  }

  @Override
  public JobType type() {
    return new JobType.Prediction();
  }

  @Override
  String defaultName() {
    return "weft predict " + get(Options.MODEL);
  }

  @Override
  public String resultName() {
    return JobFiles.PREDICTIONS;
  }

  /** Drops the empty {@code --validation} that release 0.1.0 recorded for every prediction. */
  @Override
  public Map<String, String> upgrade(Map<String, String> stored) {
    return super.upgrade(Maps.filterKeys(stored, key -> !key.equals(Options.VALIDATION.flag())));
  }
}
