package io.weft.engine.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.weft.api.Table;
import io.weft.core.FatalException;
import io.weft.core.features.Encoding;
import io.weft.core.settings.Settings;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LearningSettings;
import io.weft.core.training.TrainingMethod;
import io.weft.data.schema.Schema;
import io.weft.engine.MemoryDisk;
import io.weft.models.Model;
import io.weft.models.Shape;
import io.weft.ps.keys.Partitions;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.Shard;
import io.weft.ps.table.SnapshotScope;
import io.weft.ps.table.Step;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** From servers' snapshots to a model folder, read back by the safetensors layout alone. */
public class ModelExportTest {
  private static final List<Table> TABLES = List.of(Table.dense("bias", 5), Table.sparse("v", 3));
  private static final Settings SETTINGS =
      new Settings(Map.of("weft.model", "my.Trainer", "weft.param.rank", "3", "weft.seed", "9"));
  private static final long[] KEYS =
      LongStream.concat(LongStream.of(0, Long.MAX_VALUE, Long.MIN_VALUE), new Random(1).longs(200))
          .toArray();
  private static final long PLENTY = 1 << 24;

  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  private final MemoryDisk disk = new MemoryDisk();
  private int mostRuns;

  @Test
  public void theFileHoldsTheWeightsByRisingKeyAndNoOptimizerState() throws Exception {
    snapshot(3, KEYS, 1);
    String sha256 = export(PLENTY);

    byte[] file = disk.files("model").get("weights.safetensors");
    Map<String, Tensor> tensors = readSafetensors(file);
    assertThat(tensors.values())
        .extracting(Tensor::form)
        .containsExactly("v.keys I64 [203]", "bias F32 [5]", "v F32 [203,3]");
    for (long key : Arrays.stream(KEYS).sorted().toArray()) {
      assertThat(tensors.get("v.keys").data().getLong()).isEqualTo(key);
      for (int column = 0; column < 3; column++) {
        assertThat(tensors.get("v").data().getFloat())
            .isCloseTo(weight(key, column), within(1e-6f));
      }
    }
    for (int column = 0; column < 5; column++) {
      assertThat(tensors.get("bias").data().getFloat()).isCloseTo(weight(0, column), within(1e-6f));
    }
    assertThat(sha256)
        .isEqualTo(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(file)));
  }

  @Test
  public void theCardNamesTheModelAndItsWeights() throws IOException {
    snapshot(1, KEYS, 1);
    String sha256 = export(PLENTY);
    assertThat(JsonParser.parseString(new String(disk.files("model").get("model.json"), UTF_8)))
        .isEqualTo(
            JsonParser.parseString(
                """
                {"version": 2, "model": "my.Trainer", "params": {"rank": "3"}, "target": "BINARY",
                 "work": "GRADIENT",
                 "schema": {"columns": [], "label": null, "moreLabels": [], "weight": null,
                   "group": null, "unnamedColumns": 0, "hashing": "PLACE", "missing": null,
                   "firstRelease": false},
                 "encoding": {"classes": ["no", "yes"], "label": {"mean": 0, "deviation": 1},
                   "features": 7, "entriesPerRow": 2, "columns": [], "categories": [],
                   "recipe": null},
                 "seed": 9, "sha256": "%s", "tables": [
                   {"name": "bias", "sparse": false, "width": 5, "initialRange": 0},
                   {"name": "v", "sparse": true, "width": 3, "initialRange": 0}]}
                """
                    .formatted(sha256)));
  }

  @Test
  public void theHashIsTheSameForAnyNumberOfServers() throws IOException {
    Set<String> hashes = new HashSet<>();
    for (int servers : new int[] {1, 2, 7, 16}) {
      snapshot(servers, KEYS, 1);
      hashes.add(export(PLENTY));
    }
    assertThat(hashes).hasSize(1);
  }

  @Test
  public void withTinyMemoryRowsSpillAndTheFileIsTheSame() throws IOException {
    snapshot(2, KEYS, 1);
    String roomy = export(PLENTY);
    for (long memory : new long[] {1000, 0}) {
      mostRuns = 0;
      assertThat(export(memory)).isEqualTo(roomy);
      assertThat(mostRuns).isGreaterThan(10);
      assertThat(scratch.getRoot()).isEmptyDirectory();
    }
  }

  @Test
  public void aTableWithNoKeysIsAnEmptyTensor() throws IOException {
    snapshot(2, new long[0], 1);
    export(PLENTY);
    assertThat(readSafetensors(disk.files("model").get("weights.safetensors")).values())
        .extracting(Tensor::form)
        .containsExactly("v.keys I64 [0]", "bias F32 [5]", "v F32 [0,3]");
  }

  @Test
  public void aWeightThatIsNotANumberIsRefusedAndNothingIsLeft() throws IOException {
    snapshot(2, KEYS, Float.NaN);
    assertThatThrownBy(() -> export(1000))
        .isInstanceOf(FatalException.class)
        .hasMessageContainingAll(
            "Training diverged: table v holds the weight NaN", "--learning-rate");
    assertThat(disk.files("model")).isEmpty();
    assertThat(scratch.getRoot()).isEmptyDirectory();
  }

  private static float gradient(long key, int column) {
    return Math.floorMod(key, 17) + column - 8.5f;
  }

  /** After AdaGrad's first step, at the rate 1 on one row. */
  private static float weight(long key, int column) {
    return -gradient(key, column) / (Math.abs(gradient(key, column)) + 1);
  }

  private void snapshot(int servers, long[] keys, float sparseFactor) throws IOException {
    disk.files("checkpoint").clear();
    for (int index = 0; index < servers; index++) {
      int server = index;
      Partitions held = Partitions.ofServer(server, servers);
      Shard shard =
          new Shard(
              TABLES,
              held,
              new LearningSettings(
                  new Settings(
                      Map.of(
                          "weft.optimizer",
                          "adagrad",
                          "weft.learning-rate",
                          "1",
                          "weft.l2",
                          "1e-12",
                          "weft.seed",
                          "9")),
                  1),
              new TaskThreads(1));
      Parameters sum = shard.newParameters();
      Arrays.stream(keys)
          .filter(key -> Partitions.serverOf(key, servers) == server)
          .forEach(sum.keys()::add);
      sum.fit();
      for (int at = 0; at < sum.length(0); at++) {
        sum.values(0)[at] = gradient(0, held.denseStart(5) + at);
      }
      for (int at = 0; at < sum.length(1); at++) {
        sum.values(1)[at] = sparseFactor * gradient(sum.keys().key(at / 3), at % 3);
      }
      shard.update(sum, new Step(1, 1, 1));
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      shard.snapshot(SnapshotScope.WHOLE).writeTo(out, () -> {});
      disk.files("checkpoint").put(shard.fileName(), out.toByteArray());
    }
  }

  private String export(long memoryBytes) throws IOException {
    Model model =
        new Model(
            Model.load("logistic", Map.of(), Shape.UNKNOWN, getClass().getClassLoader()).learner(),
            TABLES);
    Encoding encoding =
        new Encoding(List.of("no", "yes"), Encoding.Scale.NONE, 7, 2, List.of(), List.of(), null);
    Runnable countRuns = () -> mostRuns = Math.max(mostRuns, scratch.getRoot().list().length);
    return new ModelExport(
            ModelCard.draft(SETTINGS, model, TrainingMethod.GRADIENT, Schema.LIBSVM, encoding),
            TABLES,
            disk,
            memoryBytes,
            scratch.getRoot().toPath(),
            countRuns)
        .fromServers("checkpoint", "model");
  }

  private record Tensor(String form, ByteBuffer data) {}

  /** Also checks that the tensors are aligned, and fill the file with no hole. */
  private static Map<String, Tensor> readSafetensors(byte[] file) {
    ByteBuffer bytes = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN);
    int headerBytes = Math.toIntExact(bytes.getLong());
    JsonObject header =
        JsonParser.parseString(new String(file, 8, headerBytes, UTF_8)).getAsJsonObject();
    Map<String, Tensor> tensors = new LinkedHashMap<>();
    int offset = 0;
    for (String name : header.keySet()) {
      JsonObject tensor = header.getAsJsonObject(name);
      String type = tensor.get("dtype").getAsString();
      int length = Map.of("I64", 8, "F32", 4).get(type);
      int start = 8 + headerBytes + offset;
      assertThat(start % length).isZero();
      for (JsonElement side : tensor.getAsJsonArray("shape")) {
        length *= side.getAsInt();
      }
      assertThat(tensor.get("data_offsets"))
          .hasToString("[" + offset + "," + (offset + length) + "]");
      tensors.put(
          name,
          new Tensor(
              name + " " + type + " " + tensor.get("shape"),
              bytes.slice(start, length).order(ByteOrder.LITTLE_ENDIAN)));
      offset += length;
    }
    assertThat(file).hasSize(8 + headerBytes + offset);
    return tensors;
  }
}
