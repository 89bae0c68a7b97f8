package io.weft.client.job;

import com.google.common.collect.Maps;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.Command;
import io.weft.client.cli.CommandException;
import io.weft.client.folders.JobFolders;
import io.weft.client.staging.LocalizedFile;
import io.weft.core.HumanReadable;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.data.format.ReadOptions;
import io.weft.engine.model.ModelCard;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** A job that scores rows with a saved model. It has no server, and writes no checkpoint. */
final class PredictionJob extends ModelJob {
  PredictionJob(ClientConfig config, Consumer<String> warnings) throws IOException {
    super(
        require(config, Command.PREDICT, Options.MODEL_DIR, Options.INPUT_PATHS, Options.OUTPUT),
        JobFolders.withoutCheckpoints(config),
        warnings);
    update(settings().with(Options.SERVERS, "0").without(Options.VALIDATION));
    ModelCard card = adoptSavedModel(Options.MODEL_DIR);
    // Each worker maps the whole model, which YARN counts as its memory.
    LocalizedFile weights = savedModelFiles.get(1);
    long modelBytes = weights.source().getLen();
    long workerBytes = (long) get(Options.WORKER_MEMORY) << 20;
    if (modelBytes > workerBytes / 2) {
      throw CommandException.refused(
          "The model has %s, and a worker can hold half of its %s. Raise --worker-memory."
              .formatted(HumanReadable.size(modelBytes), HumanReadable.size(workerBytes)));
    }

    ModelTraits model = loadModel(Optional.of(card));
    warnOfIdleGpus(model);
    ReadOptions reading =
        readOptions(
            model.target(),
            get(Options.ID),
            new ReadOptions.Typing(
                List.of(),
                settings().find(Options.MISSING).orElse(null),
                null,
                card.schema().hashing(),
                false,
                false));
    list(Options.INPUT_PATHS, JobFiles.INPUT_PLAN, reading, card.schema(), false);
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
