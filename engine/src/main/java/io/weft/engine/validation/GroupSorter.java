package io.weft.engine.validation;

import com.google.common.collect.Iterators;
import com.google.common.io.Closer;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Sorts any number of {@link ScoredRow}s, in runs on the local disk if they are many. For one
 * thread.
 */
final class GroupSorter {
  private static final int RUN_ROWS = 1 << 18;

  /** Takes rows in order. */
  interface Sink {
    void accept(ScoredRow row) throws IOException;
  }

  private final List<ScoredRow> rows = new ArrayList<>();
  private final List<Path> runs = new ArrayList<>();
  private final byte[] scratch = new byte[ScoredRow.BYTES];

  void add(ScoredRow row) {
    rows.add(row);
    if (rows.size() == RUN_ROWS) {
      Collections.sort(rows);
      try {
        runs.add(Files.createTempFile("groups-", ".run"));
        try (OutputStream out =
            new BufferedOutputStream(Files.newOutputStream(runs.get(runs.size() - 1)))) {
          for (ScoredRow each : rows) {
            each.write(out, scratch);
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      rows.clear();
    }
  }

  /** Gives the sink every row, and removes the runs. It may be called once. */
  void drain(Sink sink) throws IOException {
    Collections.sort(rows);
    try (Closer files = Closer.create()) {
      List<Iterator<ScoredRow>> sorted = new ArrayList<>(List.of(rows.iterator()));
      for (Path run : runs) {
        InputStream in =
            files.register(
                new BufferedInputStream(
                    Files.newInputStream(run, StandardOpenOption.DELETE_ON_CLOSE)));
        sorted.add(Stream.generate(() -> read(in)).limit(RUN_ROWS).iterator());
      }
      for (Iterator<ScoredRow> all = Iterators.mergeSorted(sorted, Comparator.naturalOrder());
          all.hasNext(); ) {
        sink.accept(all.next());
      }
    }
  }

  private ScoredRow read(InputStream in) {
    try {
      return ScoredRow.read(in, scratch);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
