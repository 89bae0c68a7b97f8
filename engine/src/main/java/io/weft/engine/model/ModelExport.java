package io.weft.engine.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.common.io.Closer;
import io.weft.api.Table;
import io.weft.api.Values;
import io.weft.core.Json;
import io.weft.core.storage.Content;
import io.weft.core.task.Disk;
import io.weft.ps.table.SnapshotReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Writes a model folder. Each method returns the SHA-256 of the weights' file.
 *
 * @param memoryBytes the heap that sorting may use
 * @param scratch a local folder for the rest
 */
public record ModelExport(
    ModelCard card,
    List<Table> tables,
    Disk disk,
    long memoryBytes,
    Path scratch,
    Runnable onProgress) {
  /** From the parameter servers' checkpoint. The result does not depend on their number. */
  public String fromServers(String checkpoint, String folder) throws IOException {
    try (Closer closer = Closer.create()) {
      List<ExportedTable> exported = new ArrayList<>();
      for (Table table : tables) {
        exported.add(
            closer.register(ExportedTable.of(table, memoryBytes / tables.size(), scratch)));
      }
      SnapshotReader.Visitor visitor =
          chunk -> {
            exported.get(chunk.table()).add(chunk);
            onProgress.run();
          };
      disk.read(checkpoint, name -> true, in -> SnapshotReader.read(in, tables, visitor));
      return write(folder, out -> writeWeights(out, exported));
    }
  }

  /** From tables that are all dense. */
  public String fromValues(Values weights, String folder) throws IOException {
    List<ExportedTable> exported =
        tables.stream()
            .<ExportedTable>map(
                table ->
                    new ExportedTable.Dense(table, Arrays.copyOf(weights.of(table), table.width())))
            .toList();
    return write(folder, out -> writeWeights(out, exported));
  }

  /** From the weights' file itself. */
  public String write(String folder, Content weights) throws IOException {
    StringBuilder sha256 = new StringBuilder();
    disk.write(
        folder,
        card.weightsFile(),
        out -> {
          HashingOutputStream hashed = new HashingOutputStream(Hashing.sha256(), out);
          weights.writeTo(hashed);
          sha256.append(hashed.hash());
        });
    String json = Json.pretty(card.withSha256(sha256.toString())) + "\n";
    disk.write(folder, ModelCard.FILE, out -> out.write(json.getBytes(UTF_8)));
    return sha256.toString();
  }

  private void writeWeights(OutputStream out, List<ExportedTable> exported) throws IOException {
    Safetensors file = new Safetensors(out, onProgress);
    exported.forEach(table -> table.declareKeys(file));
    exported.forEach(table -> table.declareWeights(file));
    file.write();
  }
}
