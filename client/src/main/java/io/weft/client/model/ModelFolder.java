package io.weft.client.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.weft.client.cli.CommandException;
import io.weft.client.staging.LocalizedFile;
import io.weft.core.job.Diagnostics;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JsonFile;
import io.weft.core.status.ModelChoice;
import io.weft.engine.model.ModelCard;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * A saved model on any file system, whose weights are all there. Only its card has been read.
 *
 * @param flag what named it, for messages
 * @param state its state's files; empty if it has none, or was copied without them
 */
public record ModelFolder(
    String flag,
    Path folder,
    ModelCard card,
    FileStatus cardFile,
    List<FileStatus> weights,
    List<FileStatus> state) {
  /**
   * Refuses a folder without a whole model.
   *
   * @param given the model's folder, a training job's output folder, or an evaluation's, which
   *     stands for its better model
   */
  public static ModelFolder open(Configuration conf, String flag, Path given) throws IOException {
    Path choiceFile = new Path(given, JobFiles.EVALUATION + "/" + JobFiles.BETTER_MODEL);
    Optional<ModelChoice> choice = readChoice(conf, choiceFile);
    Path start = choice.map(better -> new Path(better.modelDir())).orElse(given);
    try {
      ModelFolder model = read(flag, start.getFileSystem(conf), start);
      if (choice.isPresent() && !choice.get().modelSha256().equals(model.card.sha256())) {
        throw CommandException.refused(
            "%s %s chose the model in %s, which has since been replaced. Evaluate again, or name that folder."
                .formatted(flag, given, start));
      }
      return model;
    } catch (FileNotFoundException e) {
      throw CommandException.refused(
          "%s %s holds no whole model: %s. Name the output folder of a training job that succeeded."
              .formatted(flag, start, Diagnostics.brief(e)));
    }
  }

  public long weightsBytes() {
    return weights.stream().mapToLong(FileStatus::getLen).sum();
  }

  public long stateBytes() {
    return state.stream().mapToLong(FileStatus::getLen).sum();
  }

  /**
   * The most keys that any of its tables has. It is 0 for a model of format 1, which does not say.
   */
  public long keys() {
    return card.keys().values().stream().mapToLong(Long::longValue).max().orElse(0);
  }

  /**
   * Some of its files, as a container has them in the folder that {@link JobFiles} calls {@code
   * name}.
   */
  public List<LocalizedFile> shipped(String name, List<FileStatus> files) {
    return files.stream()
        .map(
            file ->
                new LocalizedFile(
                    flag, JobFiles.localized(name + "/" + file.getPath().getName()), file, false))
        .toList();
  }

  private static Optional<ModelChoice> readChoice(Configuration conf, Path file)
      throws IOException {
    try {
      return !file.getFileSystem(conf).exists(file)
          ? Optional.empty()
          : JsonFile.read(conf, file, ModelChoice.class)
              .map(
                  read ->
                      new ModelChoice(
                          requireNonNull(read.modelDir()), requireNonNull(read.modelSha256())));
    } catch (RuntimeException e) {
      throw new IOException(
          file + " is damaged. Evaluate again, or name the model's own folder.", e);
    }
  }

  private static ModelFolder read(String flag, FileSystem fs, Path given) throws IOException {
    Path folder =
        fs.exists(new Path(given, ModelCard.FILE)) ? given : new Path(given, JobFiles.MODEL);
    Path cardFile = new Path(folder, ModelCard.FILE);
    ModelCard card;
    try (InputStream in = fs.open(cardFile)) {
      card = ModelCard.parse(new String(in.readAllBytes(), UTF_8), cardFile);
    }
    Map<String, FileStatus> found =
        Maps.uniqueIndex(List.of(fs.listStatus(folder)), file -> file.getPath().getName());
    boolean hasState = card.stateFiles().stream().anyMatch(found::containsKey);
    return new ModelFolder(
        flag,
        folder,
        card,
        fs.getFileStatus(cardFile),
        find(card.weightsFiles(), found),
        find(hasState ? card.stateFiles() : List.of(), found));
  }

  private static List<FileStatus> find(List<String> names, Map<String, FileStatus> found)
      throws FileNotFoundException {
    for (String name : names) {
      if (!found.containsKey(name)) {
        throw new FileNotFoundException("it lacks " + name);
      }
    }
    return names.stream().map(found::get).toList();
  }
}
