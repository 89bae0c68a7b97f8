package io.weft.client.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ErrorMessages;
import io.weft.client.staging.LocalizedFile;
import io.weft.core.HumanReadable;
import io.weft.core.job.JobFiles;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.engine.model.ModelCard;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The saved model that {@code --init-model} or {@code --model-dir} names. */
record SavedModelFiles(
    String flag, Path folder, ModelCard card, FileStatus cardFile, FileStatus weights) {
  /** Takes a model's folder, or the output folder that holds it. */
  static SavedModelFiles find(ClientConfig config, Option<String> option) throws IOException {
    Path given = config.qualify(option.flag(), config.settings().get(option));
    FileSystem fs = given.getFileSystem(config.conf());
    Path folder =
        fs.exists(new Path(given, ModelCard.FILE)) ? given : new Path(given, JobFiles.MODEL);
    Path file = new Path(folder, ModelCard.FILE);
    try (InputStream in = fs.open(file)) {
      ModelCard card = ModelCard.parse(new String(in.readAllBytes(), UTF_8), file);
      return new SavedModelFiles(
          option.flag(),
          folder,
          card,
          fs.getFileStatus(file),
          fs.getFileStatus(new Path(folder, card.weightsFile())));
    } catch (FileNotFoundException e) {
      throw CommandException.refused(
          "%s %s holds no whole model: %s. Name the output folder of a job that succeeded."
              .formatted(option.flag(), given, ErrorMessages.brief(e)));
    }
  }

  /** The settings with the model's name, and its parameters where they give none. */
  Settings applyTo(Settings settings) {
    Settings result = settings.with(Options.MODEL, card.model());
    for (Map.Entry<String, String> param : card.params().entrySet()) {
      if (!settings.pairs(Options.PARAM).containsKey(param.getKey())) {
        result = result.withPair(Options.PARAM, param.getKey(), param.getValue());
      }
    }
    return result;
  }

  List<LocalizedFile> parcels() {
    return Stream.of(cardFile, weights)
        .map(
            file ->
                new LocalizedFile(
                    flag,
                    JobFiles.localized(JobFiles.SAVED_MODEL + "/" + file.getPath().getName()),
                    file,
                    false))
        .toList();
  }

  /** Each worker of {@code predict} maps the whole model, which YARN counts as its memory. */
  void checkFits(int workerMegabytes) {
    if (weights.getLen() > (long) workerMegabytes << 19) {
      throw CommandException.refused(
          "The model has %s, and a worker can hold half of its %s. Raise --worker-memory."
              .formatted(
                  HumanReadable.size(weights.getLen()),
                  HumanReadable.size((long) workerMegabytes << 20)));
    }
  }
}
