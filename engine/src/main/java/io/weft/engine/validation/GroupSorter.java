package io.weft.engine.validation;

import com.google.common.collect.Iterators;
import com.google.common.io.Closer;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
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

  /**
   * Their files have no name once they are open, so a sorter that is abandoned leaves nothing
   * behind.
   */
  private final List<FileChannel> runs = new ArrayList<>();

  private final byte[] scratch = new byte[ScoredRow.BYTES];

  void add(ScoredRow row) {
    rows.add(row);
    if (rows.size() == RUN_ROWS) {
      Collections.sort(rows);
      try {
        FileChannel run =
            FileChannel.open(
                Files.createTempFile("groups-", ".run"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        runs.add(run);
        OutputStream out = new BufferedOutputStream(Channels.newOutputStream(run));
        for (ScoredRow each : rows) {
          each.write(out, scratch);
        }
        out.flush();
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
      for (FileChannel run : runs) {
        InputStream in =
            files.register(new BufferedInputStream(Channels.newInputStream(run.position(0))));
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
