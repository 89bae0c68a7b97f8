package io.weft.engine.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.common.io.Closer;
import io.weft.api.Table;
import io.weft.core.Json;
import io.weft.core.control.FatalException;
import io.weft.core.settings.Settings;
import io.weft.models.Model;
import io.weft.ps.Disk;
import io.weft.ps.table.SnapshotReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes a model folder from a checkpoint.
 *
 * @param memoryBytes the heap that sorting may use
 * @param scratch a local folder for the rest
 */
public record ModelExport(
    Settings settings,
    Model model,
    Disk disk,
    long memoryBytes,
    Path scratch,
    Runnable onProgress) {

  /** Returns the SHA-256 of the weights' file, which does not depend on the number of servers. */
  public String write(String checkpoint, String folder) throws IOException {
    try (Closer closer = Closer.create()) {
      List<ExportedTable> tables = new ArrayList<>();
      for (Table table : model.tables()) {
        tables.add(
            closer.register(ExportedTable.of(table, memoryBytes / model.tables().size(), scratch)));
      }
      read(checkpoint, tables);
      StringBuilder sha256 = new StringBuilder();
      disk.write(folder, "weights.safetensors", out -> sha256.append(writeWeights(out, tables)));
      String card = Json.pretty(ModelCard.of(settings, model, sha256.toString())) + "\n";
      disk.write(folder, "model.json", out -> out.write(card.getBytes(UTF_8)));
      return sha256.toString();
    }
  }

  private void read(String checkpoint, List<ExportedTable> tables) throws IOException {
    SnapshotReader.Visitor visitor =
        chunk -> {
          tables.get(chunk.table()).add(chunk);
          onProgress.run();
        };
    try {
      disk.read(checkpoint, name -> true, in -> SnapshotReader.read(in, model.tables(), visitor));
    } catch (Disk.DamagedException e) {
      throw new FatalException(
          e.getMessage() + " Submit the job again to resume from an earlier one.");
    }
  }

  private String writeWeights(OutputStream out, List<ExportedTable> tables) throws IOException {
    HashingOutputStream hashed = new HashingOutputStream(Hashing.sha256(), out);
    Safetensors file = new Safetensors(hashed, onProgress);
    tables.forEach(table -> table.declareKeys(file));
    tables.forEach(table -> table.declareWeights(file));
    file.write();
    return hashed.hash().toString();
  }
}
