package io.weft.engine.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.api.Table;
import io.weft.core.Json;
import io.weft.core.control.Assignment;
import io.weft.core.storage.ModelFile;
import io.weft.core.storage.ModelPart;
import io.weft.core.task.Disk;
import io.weft.engine.input.SparseScaling;
import io.weft.ps.keys.Partitions;
import io.weft.ps.table.Parameters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a model folder whole, on a worker. Each method returns the model's SHA-256, and takes the
 * columns' importance for its card.
 *
 * @param tables the model's own
 * @param mostInOneFile a model with more bytes than this stays in parts
 */
public record ModelExport(
    ModelCard card, List<Table> tables, Disk disk, long mostInOneFile, Runnable onProgress) {
  public static final long MOST_IN_ONE_FILE = 2L << 30;

  private static final Logger LOG = LoggerFactory.getLogger(ModelExport.class);
  private static final String DENSE_FILE = "weights-dense.safetensors";

  /**
   * Writes the model from the parameter servers' parts. Its hash does not depend on their number.
   *
   * @param pulled the servers' dense tables and, if values are centred, the rows of the {@linkplain
   *     SparseScaling#centredKeys centred keys}
   */
  public String fromParts(
      Assignment.Export order, Parameters pulled, Map<String, Double> importance)
      throws IOException {
    List<Double> shift = shiftBias(pulled);
    Map<String, Long> keys = new TreeMap<>();
    order
        .parts()
        .forEach(
            part -> part.keys().forEach((table, count) -> keys.merge(table, count, Long::sum)));
    long bytes =
        tables.stream()
            .mapToLong(
                table ->
                    table.isSparse()
                        ? keys.getOrDefault(table.name(), 0L)
                            * (Long.BYTES + (long) table.width() * Float.BYTES)
                        : (long) table.width() * Float.BYTES)
            .sum();
    List<ModelFile> parts = new ArrayList<>();
    String sha256;
    if (bytes <= mostInOneFile) {
      List<String> files =
          order.parts().stream().map(part -> order.folder() + "/" + part.weights().name()).toList();
      sha256 =
          writeTables(
                  order.folder(),
                  card.work().weightsFile(),
                  pulled,
                  keys,
                  new PartMerger(disk, files, onProgress))
              .sha256();
      for (String file : files) {
        disk.delete(file);
      }
    } else {
      ModelFile dense = writeTables(order.folder(), DENSE_FILE, pulled, keys, null);
      order.parts().forEach(part -> parts.add(part.weights()));
      parts.add(dense);
      sha256 = PartitionHashes.ofModel(order.parts(), dense);
    }
    ModelCard.State state =
        new ModelCard.State(
            order.parts().stream().map(ModelPart::state).toList(),
            order.parts().stream().mapToLong(ModelPart::pendingKeys).sum());
    return writeCard(order, new ModelCard.Written(sha256, parts, keys, shift, state), importance);
  }

  /** Writes a model whose tables are all dense. */
  public String fromDense(
      Assignment.Export order, Parameters weights, Map<String, Double> importance)
      throws IOException {
    return writeCard(
        order,
        new ModelCard.Written(
            writeTables(order.folder(), card.work().weightsFile(), weights, Map.of(), null)),
        importance);
  }

  /** Writes a model that is not made of tables. */
  public String fromBytes(Assignment.Export order, byte[] weights, Map<String, Double> importance)
      throws IOException {
    ModelFile file =
        HashedFiles.write(
            disk,
            order.folder(),
            card.work().weightsFile(),
            Partitions.ALL,
            out -> out.write(weights));
    return writeCard(order, new ModelCard.Written(file), importance);
  }

  /** Whether a dense table is the bias that takes up the centres of a sparse one's values. */
  static boolean followsSparse(List<Table> tables, int place) {
    return place > 0 && tables.get(place - 1).isSparse();
  }

  private List<Double> shiftBias(Parameters pulled) {
    int bias =
        IntStream.range(0, tables.size())
            .filter(t -> followsSparse(tables, t))
            .findFirst()
            .orElse(0);
    List<Double> shift =
        bias == 0
            ? List.of()
            : SparseScaling.ofSavedWeights(card.schema(), card.encoding())
                .shiftOf(pulled.values(bias - 1), tables.get(bias - 1).width());
    for (int j = 0; j < shift.size(); j++) {
      pulled.values(bias)[j] = (float) (pulled.values(bias)[j] - shift.get(j));
    }
    return shift;
  }

  /** Without a merger it leaves the sparse tables out. */
  private ModelFile writeTables(
      String folder,
      String name,
      Parameters dense,
      Map<String, Long> keys,
      @Nullable PartMerger sparse)
      throws IOException {
    return HashedFiles.write(
        disk,
        folder,
        name,
        Partitions.ALL,
        out -> {
          Safetensors file = new Safetensors(out, onProgress);
          List<Safetensors.TableContent> contents = new ArrayList<>();
          for (int t = 0; t < tables.size(); t++) {
            Table table = tables.get(t);
            float[] weights = dense.values(t);
            if (!table.isSparse()) {
              contents.add(
                  new Safetensors.TableContent(
                      table, 0, () -> {}, () -> file.putWeights(table, weights, 0, table.width())));
            } else if (sparse != null) {
              contents.add(sparse.contentOf(table, keys.getOrDefault(table.name(), 0L), file));
            }
          }
          file.write(contents);
        });
  }

  private String writeCard(
      Assignment.Export order, ModelCard.Written files, Map<String, Double> importance)
      throws IOException {
    String json = Json.pretty(card.with(files, importance, order)) + "\n";
    disk.write(order.folder(), ModelCard.FILE, out -> out.write(json.getBytes(UTF_8)));
    LOG.info("Wrote the model to {}. Its SHA-256 is {}.", order.folder(), files.sha256());
    return files.sha256();
  }
}
