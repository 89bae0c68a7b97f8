package io.weft.engine.model;

import io.weft.core.storage.ModelFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A model folder on a local disk, whose weights have been checked against their hashes. */
public record SavedModel(ModelCard card, Path folder) {
  /** Opens a model folder, and reads all its weights to check them. */
  public static SavedModel open(Path folder, Runnable onProgress) throws IOException {
    ModelCard card = cardIn(folder);
    for (ModelFile file : card.weights()) {
      HashedFiles.read(
          Files.newInputStream(folder.resolve(file.name())), file, onProgress, in -> {});
    }
    return new SavedModel(card, folder);
  }

  static ModelCard cardIn(Path folder) throws IOException {
    Path file = folder.resolve(ModelCard.FILE);
    return ModelCard.parse(Files.readString(file), file);
  }

  /** All of a model that is not made of tables. */
  public byte[] bytes() throws IOException {
    return Files.readAllBytes(folder.resolve(card.work().weightsFile()));
  }
}
