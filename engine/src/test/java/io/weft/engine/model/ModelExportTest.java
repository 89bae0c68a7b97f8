package io.weft.engine.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.weft.api.Table;
import io.weft.api.Values;
import io.weft.core.FatalException;
import io.weft.core.Json;
import io.weft.core.control.Assignment;
import io.weft.core.features.Encoding;
import io.weft.core.settings.Settings;
import io.weft.core.status.ModelOrigin;
import io.weft.core.storage.ModelPart;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LearningSettings;
import io.weft.core.training.TrainingMethod;
import io.weft.data.schema.Schema;
import io.weft.engine.MemoryDisk;
import io.weft.engine.input.LaneBatch;
import io.weft.engine.input.SparseScaling;
import io.weft.models.Model;
import io.weft.models.Shape;
import io.weft.ps.keys.Partitions;
import io.weft.ps.table.Parameters;
import io.weft.ps.table.Shard;
import io.weft.ps.table.Step;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** From servers' shards to a model folder, read back by the safetensors layout alone. */
public class ModelExportTest {
  private static final List<Table> TABLES = List.of(Table.dense("bias", 5), Table.sparse("v", 3));
  private static final Settings SETTINGS =
      new Settings(Map.of("weft.model", "my.Trainer", "weft.param.rank", "3", "weft.seed", "9"));
  private static final ModelOrigin ORIGIN =
      new ModelOrigin(
          "application_1_1",
          "2026-01-01T00:00:00Z",
          List.of("rows"),
          1,
          1,
          1,
          1,
          Map.of("optimizer", "adagrad"));
  private static final long[] KEYS =
      LongStream.concat(LongStream.of(0, Long.MAX_VALUE, Long.MIN_VALUE), new Random(1).longs(200))
          .toArray();
  private static final long PLENTY = 1 << 24;

  @Rule public final TemporaryFolder scratch = new TemporaryFolder();

  private final MemoryDisk disk = new MemoryDisk();
  private final List<Shard> servers = new ArrayList<>();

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
    JsonObject card =
        JsonParser.parseString(new String(disk.files("model").get("model.json"), UTF_8))
            .getAsJsonObject();
    assertThat(card.remove("state").getAsJsonObject().getAsJsonArray("files"))
        .singleElement()
        .asString()
        .contains("state-1-of-1");
    assertThat(card.remove("origin")).isEqualTo(Json.tree(ORIGIN));
    assertThat(card)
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
                 "parts": [], "keys": {"v": 203}, "centreShift": [], "inputColumns": [], "importance": {},
                 "validation": null, "parent": null, "seed": 9, "sha256": "%s", "tables": [
                   {"name": "bias", "sparse": false, "width": 5, "initialRange": 0},
                   {"name": "v", "sparse": true, "width": 3, "initialRange": 0}]}
                """
                    .formatted(sha256)));
  }

  @Test
  public void theHashIsTheSameForAnyNumberOfServers() throws IOException {
    for (long mostInOneFile : new long[] {PLENTY, 0}) {
      Set<String> hashes = new HashSet<>();
      for (int count : new int[] {1, 2, 7, 16}) {
        snapshot(count, KEYS, 1);
        hashes.add(export(mostInOneFile));
      }
      assertThat(hashes).hasSize(1);
    }
  }

  @Test
  public void aLargeModelStaysInPartsUnderTheHashOfItsPartitions() throws IOException {
    snapshot(3, KEYS, 1);
    String sha256 = export(0);

    Map<String, byte[]> files = disk.files("model");
    assertThat(files)
        .containsOnlyKeys(
            "model.json",
            "weights-dense.safetensors",
            "weights-1-of-3.safetensors",
            "weights-2-of-3.safetensors",
            "weights-3-of-3.safetensors",
            "state-1-of-3",
            "state-2-of-3",
            "state-3-of-3");
    List<Hasher> partitions =
        Stream.generate(Hashing.sha256()::newHasher).limit(Partitions.COUNT).toList();
    for (int part = 1; part <= 3; part++) {
      Map<String, Tensor> tensors =
          readSafetensors(files.get("weights-%s-of-3.safetensors".formatted(part)));
      while (tensors.get("v.keys").data().hasRemaining()) {
        long key = tensors.get("v.keys").data().getLong();
        byte[] row = new byte[3 * Float.BYTES];
        tensors.get("v").data().get(row);
        partitions.get(Partitions.of(key)).putLong(key).putBytes(row);
      }
    }
    Hasher all = Hashing.sha256().newHasher();
    partitions.forEach(partition -> all.putBytes(partition.hash().asBytes()));
    assertThat(
            all.putBytes(
                    Hashing.sha256().hashBytes(files.get("weights-dense.safetensors")).asBytes())
                .hash())
        .hasToString(sha256);
  }

  @Test
  public void partsAndOneFileGiveAScorerTheSameWeights() throws IOException {
    LaneBatch batch = new LaneBatch();
    LongStream.concat(Arrays.stream(KEYS), LongStream.of(12_345))
        .forEach(key -> batch.content().addEntry(key, 1));
    batch.content().endRow(0, 1);
    batch.index();
    for (long mostInOneFile : new long[] {PLENTY, 0}) {
      snapshot(5, KEYS, 1);
      export(mostInOneFile);

      Values weights =
          new SavedWeights(SavedModel.open(localCopy(), () -> {}), model())
              .forOneThread()
              .of(batch);

      for (int at = 0; at < batch.slots() * 3; at++) {
        assertThat(weights.of(TABLES.get(1))[at])
            .isCloseTo(at / 3 < KEYS.length ? weight(KEYS[at / 3], at % 3) : 0, within(1e-6f));
      }
      assertThat(weights.of(TABLES.get(0))[4]).isCloseTo(weight(0, 4), within(1e-6f));
    }
  }

  @Test
  public void anyNumberOfServersGoesOnFromItAlike() throws IOException {
    Set<String> afterAStep = new HashSet<>();
    for (long mostInOneFile : new long[] {PLENTY, 0}) {
      for (int count : new int[] {1, 2, 5}) {
        snapshot(3, KEYS, 1);
        String saved = export(mostInOneFile);
        load(count, true);
        assertThat(export(mostInOneFile)).isEqualTo(saved);
        step(KEYS, 1);
        afterAStep.add(export(PLENTY));
      }
    }
    assertThat(afterAStep).hasSize(1);

    snapshot(3, KEYS, 1);
    export(0);
    load(2, false);
    step(KEYS, 1);
    assertThat(export(PLENTY)).as("without the optimizer's state").isNotIn(afterAStep);
  }

  @Test
  public void aServerReadsOnlyThePartsThatHaveItsKeys() throws IOException {
    snapshot(3, KEYS, 1);
    export(0);
    ModelSource source = source(true);
    disk.files("model").keySet().removeIf(name -> name.contains("3-of-3"));

    new ShardImport(source, source.card(), TABLES, shard(0, 2), () -> {}).readToTrain(1);

    assertThatThrownBy(
            () ->
                new ShardImport(source, source.card(), TABLES, shard(1, 2), () -> {})
                    .readToTrain(1))
        .isInstanceOf(FatalException.class)
        .hasMessageContaining("weights-3-of-3.safetensors is gone");
  }

  @Test
  public void damageAnywhereIsNamed() throws IOException {
    Random random = new Random(1);
    for (int i = 0; i < 200; i++) {
      snapshot(2, KEYS, 1);
      export(0);
      String name =
          List.of("weights-2-of-2.safetensors", "weights-dense.safetensors", "state-1-of-2")
              .get(i % 3);
      byte[] file = disk.files("model").get(name);
      file[random.nextInt(i % 2 == 0 ? file.length : 60)] ^= (byte) (1 << random.nextInt(8));

      assertThatThrownBy(() -> load(1, true))
          .isInstanceOf(FatalException.class)
          .hasMessageContaining(name + " does not have the SHA-256");
    }
  }

  @Test
  public void keysTooManyToSortAtOnceComeOutInOrder() throws IOException {
    long[] keys =
        LongStream.concat(new Random(2).longs(700_000), LongStream.range(0, 500_000)).toArray();
    snapshot(1, keys, 1);
    export(Long.MAX_VALUE);

    long[] saved = new long[keys.length];
    readSafetensors(disk.files("model").get("weights.safetensors"))
        .get("v.keys")
        .data()
        .asLongBuffer()
        .get(saved);
    Arrays.sort(keys);
    assertThat(Arrays.mismatch(saved, keys)).isEqualTo(-1);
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
  }

  private static float gradient(long key, int column) {
    return Math.floorMod(key, 17) + column - 8.5f;
  }

  /** After AdaGrad's first step, at the rate 1 on one row. */
  private static float weight(long key, int column) {
    return -gradient(key, column) / (Math.abs(gradient(key, column)) + 1);
  }

  private void snapshot(int count, long[] keys, float sparseFactor) {
    servers.clear();
    IntStream.range(0, count).forEach(index -> servers.add(shard(index, count)));
    step(keys, sparseFactor);
  }

  private static Shard shard(int index, int count) {
    Settings settings =
        new Settings(
            Map.of(
                "weft.optimizer",
                "adagrad",
                "weft.learning-rate",
                "1",
                "weft.l2",
                "1e-12",
                "weft.seed",
                "9"));
    return new Shard(
        TABLES,
        Partitions.ofServer(index, count),
        new LearningSettings(settings, 1),
        new TaskThreads(1));
  }

  private void step(long[] keys, float sparseFactor) {
    for (Shard shard : servers) {
      Parameters sum = shard.newParameters();
      Arrays.stream(keys)
          .filter(key -> shard.partitions().contains(Partitions.of(key)))
          .forEach(sum.keys()::add);
      sum.fit();
      for (int at = 0; at < sum.length(0); at++) {
        sum.values(0)[at] = gradient(0, shard.partitions().denseStart(5) + at);
      }
      for (int at = 0; at < sum.length(1); at++) {
        sum.values(1)[at] = sparseFactor * gradient(sum.keys().key(at / 3), at % 3);
      }
      shard.update(sum, new Step(1, 1, 1));
    }
  }

  private void load(int count, boolean withState) throws IOException {
    ModelSource source = source(withState);
    servers.clear();
    for (int index = 0; index < count; index++) {
      servers.add(shard(index, count));
      new ShardImport(source, source.card(), TABLES, servers.get(index), () -> {}).readToTrain(1);
    }
  }

  private ModelSource source(boolean withState) throws IOException {
    Set<String> names =
        Sets.filter(disk.files("model").keySet(), name -> withState || !name.startsWith("state"));
    return new ModelSource(localCopy(), Maps.toMap(names, name -> "model/" + name), disk, () -> {});
  }

  private Path localCopy() throws IOException {
    Path folder = scratch.newFolder().toPath();
    for (Map.Entry<String, byte[]> file : disk.files("model").entrySet()) {
      Files.write(folder.resolve(file.getKey()), file.getValue());
    }
    return folder;
  }

  private Model model() {
    return new Model(
        Model.load("logistic", Map.of(), Shape.UNKNOWN, getClass().getClassLoader()).learner(),
        TABLES);
  }

  private String export(long mostInOneFile) throws IOException {
    disk.files("model").clear();
    Parameters dense = new Parameters(TABLES, Partitions.ALL);
    dense.fit();
    List<ModelPart> parts = new ArrayList<>();
    for (Shard shard : servers) {
      parts.add(
          new ShardExport(TABLES, shard, SparseScaling.none(), disk, () -> {})
              .write("model", parts.size(), servers.size()));
      System.arraycopy(
          shard.denseWeights(0),
          0,
          dense.values(0),
          shard.partitions().denseStart(5),
          shard.partitions().denseLength(5));
    }
    Encoding encoding =
        new Encoding(List.of("no", "yes"), Encoding.Scale.NONE, 7, 2, List.of(), List.of(), null);
    return new ModelExport(
            ModelCard.draft(
                SETTINGS,
                model(),
                TrainingMethod.GRADIENT,
                Schema.LIBSVM,
                encoding,
                List.of(),
                null),
            TABLES,
            disk,
            mostInOneFile,
            () -> {})
        .fromParts(
            new Assignment.Export("checkpoint", "model", null, parts, List.of(), ORIGIN, null),
            dense,
            Map.of());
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
