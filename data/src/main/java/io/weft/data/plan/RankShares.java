package io.weft.data.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import io.weft.data.file.BadInputException;
import io.weft.data.file.Codecs;
import io.weft.data.file.DecompressingStream;
import io.weft.data.file.Format;
import io.weft.data.file.InputFile;
import io.weft.data.file.LineReader;
import io.weft.data.file.Listing;
import io.weft.data.schema.BadRowException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * The input of a user's own program, and each rank's even share of it. Stored as JSON. Immutable.
 *
 * @param whole whether ranks get whole files, rather than lines
 * @param headers whether CSV files start with a line of column names
 */
public record RankShares(List<Entry> files, boolean whole, boolean headers) {
  /**
   * Up to this size every rank reads all the text, so that their numbers of lines differ by 1 at
   * most.
   */
  private static final long DEALT_BYTES = 64 << 20;

  /** One file, as it was when the input was listed. */
  public record Entry(String uri, long length, long modified, boolean compressed) {
    InputFile file() {
      return new InputFile(new Path(URI.create(uri)), length, modified, compressed);
    }
  }

  /**
   * A rank's part of one file: of the lines that start in a range of bytes, one in every few.
   *
   * @param turn which of every {@code every} lines, from 0
   */
  public record Split(Entry entry, long from, long to, int every, int turn) {}

  /** Parquet is never cut, whatever {@code whole} says. */
  public static RankShares list(
      Configuration conf, List<Path> paths, boolean whole, boolean headers) throws IOException {
    List<InputFile> files = Listing.of(conf, paths);
    return new RankShares(
        files.stream()
            .map(
                file ->
                    new Entry(
                        file.path().toUri().toString(),
                        file.length(),
                        file.modified(),
                        file.compressed()))
            .toList(),
        whole || files.stream().anyMatch(file -> file.formatByName() == Format.PARQUET),
        headers);
  }

  public long bytes() {
    return files.stream().mapToLong(Entry::length).sum();
  }

  public String fingerprint() {
    return Hashing.sha256().hashString(files.toString(), UTF_8).toString().substring(0, 16);
  }

  /** How many ranks can each have something, counting no further than {@code enough}. */
  public int mostRanks(Configuration conf, int enough) throws IOException {
    if (whole) {
      return Math.min(enough, files.size());
    }
    int[] lines = {0};
    for (int i = 0; i < files.size() && lines[0] < enough; i++) {
      forEachLine(
          conf,
          new Split(files.get(i), 0, Long.MAX_VALUE, 1, 0),
          (bytes, from, to) -> ++lines[0] < enough);
    }
    return lines[0];
  }

  /** Reads the input if it is small, to carry the turn on from one file to the next. */
  public List<Split> of(Configuration conf, int rank, int ranks) throws IOException {
    if (whole) {
      return wholeFiles(rank, ranks);
    }
    boolean small = bytes() <= DEALT_BYTES;
    long plainBytes =
        files.stream().filter(entry -> !entry.compressed()).mapToLong(Entry::length).sum();
    long from = plainBytes / ranks * rank;
    long to = rank == ranks - 1 ? plainBytes : from + plainBytes / ranks;
    List<Split> splits = new ArrayList<>();
    long[] dealt = {0};
    long start = 0;
    for (Entry entry : files) {
      if (small || entry.compressed()) {
        splits.add(
            new Split(entry, 0, Long.MAX_VALUE, ranks, Math.floorMod(rank - dealt[0], ranks)));
        if (!small) {
          dealt[0]++;
        } else if (files.size() > 1) {
          forEachLine(
              conf, new Split(entry, 0, Long.MAX_VALUE, 1, 0), (bytes, a, b) -> ++dealt[0] > 0);
        }
      } else {
        if (start < to && start + entry.length() > from) {
          splits.add(
              new Split(
                  entry, Math.max(0, from - start), Math.min(entry.length(), to - start), 1, 0));
        }
        start += entry.length();
      }
    }
    return splits;
  }

  /** Writes a whole file as it is stored, or else the split's lines, each ended by a newline. */
  public void copy(Configuration conf, Split split, OutputStream out) throws IOException {
    if (whole) {
      try (InputStream in = split.entry().file().open(conf)) {
        in.transferTo(out);
      }
    } else {
      forEachLine(
          conf,
          split,
          (bytes, from, to) -> {
            out.write(bytes, from, to - from);
            out.write('\n');
            return true;
          });
    }
  }

  /** The largest first, each to the rank that has least so far. */
  private List<Split> wholeFiles(int rank, int ranks) {
    long[] load = new long[ranks];
    List<Split> own = new ArrayList<>();
    for (Entry entry :
        files.stream().sorted(Comparator.comparingLong(Entry::length).reversed()).toList()) {
      int lightest = Longs.indexOf(load, Longs.min(load));
      load[lightest] += entry.length();
      if (lightest == rank) {
        own.add(new Split(entry, 0, entry.length(), 1, 0));
      }
    }
    own.sort(Comparator.comparing(split -> split.entry().uri()));
    return own;
  }

  private interface LineSink {
    /** Returns whether to go on. */
    boolean accept(byte[] bytes, int from, int to) throws IOException;
  }

  /** Leaves out a header, blank lines, a byte-order mark and carriage returns at the ends. */
  private void forEachLine(Configuration conf, Split split, LineSink sink) throws IOException {
    InputFile file = split.entry().file();
    // The byte before the range tells whether a line starts at its very first byte.
    long offset = Math.max(0, split.from() - 1);
    LineReader lines = new LineReader(() -> {});
    try (InputStream in =
        file.compressed()
            ? DecompressingStream.open(file, conf, new Codecs(conf))
            : file.open(conf)) {
      in.skipNBytes(offset);
      lines.start(in, offset);
      if (split.from() > 0 || (headers && file.formatByName() == Format.CSV)) {
        lines.skipLine(split.to());
      }
      for (long count = 0; lines.position() < split.to() && lines.next(); ) {
        int from = LineReader.skipByteOrderMark(lines.bytes(), lines.from(), lines.to());
        int to =
            lines.to() > from && lines.bytes()[lines.to() - 1] == '\r'
                ? lines.to() - 1
                : lines.to();
        if (to > from
            && count++ % split.every() == split.turn()
            && !sink.accept(lines.bytes(), from, to)) {
          return;
        }
      }
    } catch (BadRowException e) {
      throw new BadInputException(
          file.path() + " has a line of over 16 MiB. If it is not text, add --format files.", e);
    }
  }
}
