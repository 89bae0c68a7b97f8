package io.weft.engine.model;

import static java.util.Objects.requireNonNull;

import com.google.common.io.Closer;
import io.weft.api.Table;
import io.weft.core.task.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/** Merges the servers' weights' files into one, as a stream. For one thread. */
final class PartMerger {
  private record Part(String path, Map<String, Tensor> tensors) {}

  /** A part's reader, and the row of its block that is next. */
  private static final class Head {
    final RowReader rows;
    int at;

    Head(RowReader rows) {
      this.rows = rows;
    }

    long key() {
      return rows.keys[at];
    }
  }

  private final Disk disk;
  private final Runnable onProgress;
  private final List<Part> parts = new ArrayList<>();

  PartMerger(Disk disk, List<String> files, Runnable onProgress) throws IOException {
    this.disk = disk;
    this.onProgress = onProgress;
    for (String file : files) {
      try (InputStream in = disk.open(file, 0)) {
        parts.add(new Part(file, Tensor.allIn(in)));
      }
      onProgress.run();
    }
  }

  /** A sparse table of so many rows, to be written to a file. */
  Safetensors.TableContent contentOf(Table table, long rows, Safetensors file) {
    return new Safetensors.TableContent(
        table, rows, () -> merge(table, 0, file), () -> merge(table, table.width(), file));
  }

  /** Writes the keys or, given a width, the weights. */
  private void merge(Table table, int width, Safetensors file) throws IOException {
    try (Closer streams = Closer.create()) {
      PriorityQueue<Head> heads = new PriorityQueue<>(Comparator.comparingLong(Head::key));
      for (Part part : parts) {
        Tensor keys = requireNonNull(part.tensors().get(Tensor.keysOf(table)));
        Tensor weights = requireNonNull(part.tensors().get(table.name()));
        RowReader rows =
            new RowReader(
                streams.register(disk.open(part.path(), keys.offset())),
                width == 0
                    ? InputStream.nullInputStream()
                    : streams.register(disk.open(part.path(), weights.offset())),
                keys.length() / Long.BYTES,
                width);
        if (rows.next()) {
          heads.add(new Head(rows));
        }
        onProgress.run();
      }
      for (Head head = heads.poll(); head != null; head = heads.poll()) {
        long last = heads.isEmpty() ? Long.MAX_VALUE : heads.element().key();
        int from = head.at;
        while (head.at < head.rows.count && head.key() <= last) {
          head.at++;
        }
        if (width == 0) {
          file.putLongs(head.rows.keys, from, head.at - from);
        } else {
          file.putWeights(table, head.rows.weights, from * width, (head.at - from) * width);
        }
        head.at %= head.rows.count;
        if (head.at > 0 || head.rows.next()) {
          heads.add(head);
        }
      }
    }
  }
}
