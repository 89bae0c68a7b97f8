package io.weft.client.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.CommandException;
import io.weft.client.staging.LocalizedFile;
import io.weft.core.job.Diagnostics;
import io.weft.core.job.JobFiles;
import io.weft.core.settings.Option;
import io.weft.engine.model.ModelCard;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The two files of the saved model that {@code --init-model} or {@code --model-dir} names. */
record SavedModelFiles(ModelCard card, LocalizedFile cardFile, LocalizedFile weights) {
  /** The option may name a model's folder, or the output folder that holds it. */
  static SavedModelFiles find(ClientConfig config, Option<String> option) throws IOException {
    Path given = config.path(option);
    FileSystem fs = given.getFileSystem(config.conf());
    Path folder =
        fs.exists(new Path(given, ModelCard.FILE)) ? given : new Path(given, JobFiles.MODEL);
    Path file = new Path(folder, ModelCard.FILE);
    try (InputStream in = fs.open(file)) {
      ModelCard card = ModelCard.parse(new String(in.readAllBytes(), UTF_8), file);
      return new SavedModelFiles(
          card,
          localized(option, fs.getFileStatus(file)),
          localized(option, fs.getFileStatus(new Path(folder, card.weightsFile()))));
    } catch (FileNotFoundException e) {
      throw CommandException.refused(
          "%s %s holds no whole model: %s. Name the output folder of a job that succeeded."
              .formatted(option.flag(), given, Diagnostics.brief(e)));
    }
  }

  private static LocalizedFile localized(Option<String> option, FileStatus file) {
    String name = JobFiles.localized(JobFiles.SAVED_MODEL + "/" + file.getPath().getName());
    return new LocalizedFile(option.flag(), name, file, false);
  }
}
