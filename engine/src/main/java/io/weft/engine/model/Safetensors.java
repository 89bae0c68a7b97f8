package io.weft.engine.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import io.weft.api.Table;
import io.weft.core.FatalException;
import io.weft.core.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes a safetensors file as a stream: a JSON header, then each tensor's little-endian numbers.
 * The header needs every size first, so tensors are declared, and asked for their numbers later.
 */
final class Safetensors {
  /** Puts all of a tensor's numbers. */
  interface Numbers {
    void putAll() throws IOException;
  }

  /** A table to write. A dense one has no rows and no keys. */
  record TableContent(Table table, long rows, Numbers keys, Numbers weights) {}

  private final OutputStream out;
  private final Runnable onProgress;
  private final ByteBuffer buffer = ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN);
  private final Map<String, Object> header = new LinkedHashMap<>();
  private final List<Numbers> tensors = new ArrayList<>();
  private long offset;

  Safetensors(OutputStream out, Runnable onProgress) {
    this.out = out;
    this.onProgress = onProgress;
  }

  private void declareLongs(String name, List<Long> shape, Numbers numbers) {
    declare(name, "I64", Long.BYTES, shape, numbers);
  }

  private void declareFloats(String name, List<Long> shape, Numbers numbers) {
    declare(name, "F32", Float.BYTES, shape, numbers);
  }

  /** Writes the header and the tables. All keys come first, so that every number is aligned. */
  void write(List<TableContent> tables) throws IOException {
    for (TableContent each : tables) {
      if (each.table().isSparse()) {
        declareLongs(Tensor.keysOf(each.table()), List.of(each.rows()), each.keys());
      }
    }
    for (TableContent each : tables) {
      Table table = each.table();
      declareFloats(
          table.name(),
          table.isSparse()
              ? List.of(each.rows(), (long) table.width())
              : table.shape().stream().map(Long::valueOf).toList(),
          each.weights());
    }

    String json = Json.write(header);
    byte[] padded = (json + " ".repeat(-json.length() & 7)).getBytes(UTF_8);
    room().putLong(padded.length);
    flush();
    out.write(padded);
    for (Numbers numbers : tensors) {
      numbers.putAll();
    }
    flush();
  }

  void putLongs(long[] values, int from, int count) throws IOException {
    for (int at = from; at < from + count; at++) {
      room().putLong(values[at]);
    }
  }

  /** Refuses a weight that is not finite. */
  void putWeights(Table table, float[] values, int from, int count) throws IOException {
    for (int at = from; at < from + count; at++) {
      if (!Float.isFinite(values[at])) {
        throw new FatalException(
            "Training diverged: table %s holds the weight %s. Lower --learning-rate, or scale the features down."
                .formatted(table.name(), values[at]));
      }
      room().putFloat(values[at]);
    }
  }

  private void declare(String name, String type, int bytesEach, List<Long> shape, Numbers numbers) {
    long end = offset + shape.stream().reduce((long) bytesEach, Math::multiplyExact);
    header.put(
        name, ImmutableMap.of("dtype", type, "shape", shape, "data_offsets", List.of(offset, end)));
    tensors.add(numbers);
    offset = end;
  }

  private ByteBuffer room() throws IOException {
    if (buffer.remaining() < Long.BYTES) {
      flush();
    }
    return buffer;
  }

  private void flush() throws IOException {
    out.write(buffer.array(), 0, buffer.position());
    buffer.clear();
    onProgress.run();
  }
}
