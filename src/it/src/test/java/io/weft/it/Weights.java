package io.weft.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.HashMap;
import java.util.Map;

/** Reads a saved model's safetensors file, by the format that the manual gives. */
public final class Weights {
  private Weights() {}

  /** A sparse table of width 1. */
  static Map<Long, Float> sparse(byte[] file, String table) {
    ByteBuffer keys = tensor(file, table + ".keys");
    ByteBuffer values = tensor(file, table);
    Map<Long, Float> rows = new HashMap<>();
    while (keys.hasRemaining()) {
      rows.put(keys.getLong(), values.getFloat());
    }
    return rows;
  }

  public static FloatBuffer dense(byte[] file, String table) {
    return tensor(file, table).asFloatBuffer();
  }

  private static ByteBuffer tensor(byte[] file, String name) {
    int headerBytes = (int) ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getLong();
    JsonObject header =
        JsonParser.parseString(new String(file, Long.BYTES, headerBytes, UTF_8)).getAsJsonObject();
    JsonArray range = header.getAsJsonObject(name).getAsJsonArray("data_offsets");
    int from = range.get(0).getAsInt();
    return ByteBuffer.wrap(file, Long.BYTES + headerBytes + from, range.get(1).getAsInt() - from)
        .order(ByteOrder.LITTLE_ENDIAN);
  }
}
