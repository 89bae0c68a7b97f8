package io.weft.engine.model;

import static java.util.Objects.requireNonNull;

import io.weft.core.FatalException;
import io.weft.core.storage.ModelFile;
import io.weft.core.task.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;

/**
 * A saved model as a task finds it. Its card is on the local disk. Its other files are there too
 * or, if servers read them, stay where they were saved.
 *
 * @param streamed the URIs of the files that stay, by name
 */
public record ModelSource(
    Path folder, Map<String, String> streamed, Disk disk, Runnable onProgress) {
  /** A failure is fatal: the file is on the local disk, so another try would go no better. */
  public ModelCard card() {
    try {
      return SavedModel.cardIn(folder);
    } catch (IOException e) {
      throw new FatalException(e);
    }
  }

  /** The model, if it is all on the local disk. A failure is fatal. */
  public SavedModel local() {
    try {
      return SavedModel.open(folder, onProgress);
    } catch (IOException e) {
      throw new FatalException(e);
    }
  }

  /** False for a model that was copied without its state. */
  public boolean hasState(ModelCard card) {
    return card.state() != null && streamed.keySet().containsAll(card.stateFiles());
  }

  InputStream open(ModelFile file, long offset) throws IOException {
    return disk.open(requireNonNull(streamed.get(file.name())), offset);
  }
}
