package io.weft.engine.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import com.google.common.io.LittleEndianDataInputStream;
import com.google.gson.JsonArray;
import com.google.gson.JsonParser;
import io.weft.api.Table;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Where one tensor's bytes lie in a safetensors file.
 *
 * @param offset from the start of the file
 */
record Tensor(long offset, long length) {
  private static final int MOST_HEADER_BYTES = 1 << 24;

  /** A buffer holds less than 2 GB, so a tensor is mapped in pieces of 2 to this power bytes. */
  private static final int PIECE_BITS = 30;

  /** A tensor in the page cache, so that a model takes no heap. Safe for any thread. */
  record Mapped(ByteBuffer[] pieces) {
    long getLong(long index) {
      return piece(index * Long.BYTES).getLong(place(index * Long.BYTES));
    }

    float getFloat(long index) {
      return piece(index * Float.BYTES).getFloat(place(index * Float.BYTES));
    }

    private ByteBuffer piece(long at) {
      return pieces[(int) (at >>> PIECE_BITS)];
    }

    private static int place(long at) {
      return (int) (at & ((1 << PIECE_BITS) - 1));
    }
  }

  /** The name of the tensor that has a sparse table's keys. */
  static String keysOf(Table table) {
    return table.name() + ".keys";
  }

  /** Reads a file's header, and no more. */
  static Map<String, Tensor> allIn(InputStream in) throws IOException {
    long bytes = new LittleEndianDataInputStream(in).readLong();
    byte[] header = in.readNBytes((int) Math.min(bytes, MOST_HEADER_BYTES));
    return Maps.transformValues(
        JsonParser.parseString(new String(header, UTF_8)).getAsJsonObject().asMap(),
        entry -> {
          JsonArray range = entry.getAsJsonObject().getAsJsonArray("data_offsets");
          long from = range.get(0).getAsLong();
          return new Tensor(Long.BYTES + header.length + from, range.get(1).getAsLong() - from);
        });
  }

  Mapped map(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      List<ByteBuffer> pieces = new ArrayList<>();
      for (long at = 0; at < length; at += 1 << PIECE_BITS) {
        pieces.add(
            channel
                .map(
                    FileChannel.MapMode.READ_ONLY,
                    offset + at,
                    Math.min(length - at, 1 << PIECE_BITS))
                .order(ByteOrder.LITTLE_ENDIAN));
      }
      return new Mapped(pieces.toArray(ByteBuffer[]::new));
    }
  }
}
