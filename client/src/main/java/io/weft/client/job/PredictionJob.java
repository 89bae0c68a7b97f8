package io.weft.client.job;

import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.Command;
import io.weft.client.cli.CommandException;
import io.weft.client.folders.JobFolders;
import io.weft.core.HumanReadable;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import java.io.IOException;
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
    SavedModelFiles saved = SavedModelFiles.find(config, Options.MODEL_DIR);
    // Each worker maps the whole model, which YARN counts as its memory.
    long modelBytes = saved.weights().source().getLen();
    long workerBytes = (long) get(Options.WORKER_MEMORY) << 20;
    if (modelBytes > workerBytes / 2) {
      throw CommandException.refused(
          "The model has %s, and a worker can hold half of its %s. Raise --worker-memory."
              .formatted(HumanReadable.size(modelBytes), HumanReadable.size(workerBytes)));
    }
    adopt(saved);
    ModelTraits model = loadModel(Optional.of(saved.card()));
    warnOfIdleGpus(model);
    listInputs(model.target(), Optional.of(saved.card()), get(Options.ID), /* labelled= */ false);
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
}
