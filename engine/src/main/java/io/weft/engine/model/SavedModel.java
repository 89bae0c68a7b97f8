package io.weft.engine.model;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import com.google.common.io.LittleEndianDataInputStream;
import io.weft.api.Table;
import io.weft.models.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A model folder on a local disk, whose weights have been checked against their hash. */
public record SavedModel(ModelCard card, Path weightsFile) {
  /** Takes a sparse table's rows, or a dense table whole under the key 0. The array is reused. */
  public interface RowSink {
    void accept(int table, long key, float[] weights);
  }

  /** Opens a model folder, and reads the whole weights' file to check its hash. */
  public static SavedModel open(Path folder, Runnable onProgress) throws IOException {
    Path cardFile = folder.resolve(ModelCard.FILE);
    ModelCard card = ModelCard.parse(Files.readString(cardFile), cardFile);
    Path weights = folder.resolve(card.weightsFile());
    try (HashingInputStream in =
        new HashingInputStream(Hashing.sha256(), Files.newInputStream(weights))) {
      byte[] buffer = new byte[1 << 16];
      while (in.read(buffer) >= 0) {
        onProgress.run();
      }
      if (!in.hash().toString().equals(card.sha256())) {
        throw new IOException(
            "The model's %s does not have the SHA-256 that its %s gives. Copy the model again."
                .formatted(card.weightsFile(), ModelCard.FILE));
      }
    }
    return new SavedModel(card, weights);
  }

  public byte[] bytes() throws IOException {
    return Files.readAllBytes(weightsFile);
  }

  /** Streams the tables, which must be those that the model declares. */
  public void forEachRow(Model model, RowSink sink) throws IOException {
    card.checkTables(model);
    Map<String, Tensor> tensors = Tensor.allIn(weightsFile);
    for (int t = 0; t < model.tables().size(); t++) {
      Table table = model.tables().get(t);
      Tensor values = requireNonNull(tensors.get(table.name()));
      float[] row = new float[table.width()];
      try (LittleEndianDataInputStream in = values.open();
          LittleEndianDataInputStream keys =
              tensors.getOrDefault(table.name() + ".keys", values).open()) {
        for (long left = values.length() / Float.BYTES / row.length; left > 0; left--) {
          for (int j = 0; j < row.length; j++) {
            row[j] = in.readFloat();
          }
          sink.accept(t, table.isSparse() ? keys.readLong() : 0, row);
        }
      }
    }
  }
}
