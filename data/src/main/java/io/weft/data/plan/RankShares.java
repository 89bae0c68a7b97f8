package io.weft.data.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.weft.core.settings.InputFormat;
import io.weft.data.file.FileOpener;
import io.weft.data.file.InputFile;
import io.weft.data.file.Listing;
import io.weft.data.format.FormatReader;
import io.weft.data.format.TextRecords;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The input of a user's own program, and each rank's even share of it. The client lists it and
 * stores it as JSON; each agent then reads its ranks' shares, on a thread for each request. Without
 * {@code --format} a file's name says what its records are, so one input may mix CSV with other
 * text. Immutable.
 *
 * @param format the value of {@code --format}, if it is given
 * @param whole whether ranks get whole files, rather than records
 * @param headers false if the user gave {@code --no-header}
 */
public record RankShares(
    List<InputFile> files, @Nullable InputFormat format, boolean whole, boolean headers) {
  private static final Logger LOG = LoggerFactory.getLogger(RankShares.class);

  /**
   * Lists the input. Ranks get whole files if {@code --format}, or the format that any file's name
   * implies, cannot be split.
   *
   * @param format the value of {@code --format}, if it is given
   */
  public static RankShares list(
      Configuration conf, List<Path> paths, @Nullable InputFormat format, boolean headers)
      throws IOException {
    List<InputFile> files = Listing.of(conf, paths);
    boolean whole =
        Stream.concat(Stream.ofNullable(format), files.stream().map(InputFile::formatByName))
            .anyMatch(one -> one == InputFormat.FILES || !FormatReader.of(one).isSplittable());
    return new RankShares(files, format, whole, headers);
  }

  public long bytes() {
    return InputFile.totalLength(files);
  }

  /** A short hash of the list of files. Checkpoints hold it, so the text hashed must not change. */
  public String fingerprint() {
    String entry = "Entry[uri=%s, length=%s, modified=%s, compressed=%s]";
    List<String> entries = new ArrayList<>();
    for (InputFile file : files) {
      entries.add(entry.formatted(file.uri(), file.length(), file.modified(), file.compressed()));
    }
    return Hashing.sha256().hashString(entries.toString(), UTF_8).toString().substring(0, 16);
  }

  /**
   * How many ranks can each get at least one record or whole file, counting no further than {@code
   * enough}.
   */
  public int mostRanks(Configuration conf, int enough) throws IOException {
    FileOpener opener = new FileOpener(conf, () -> {});
    int found = 0;
    for (int i = 0; i < files.size() && found < enough; i++) {
      found += whole ? 1 : (int) count(files.get(i), opener, enough - found);
    }
    return found;
  }

  /** A rank's shares. This reads the input if it is small, to count its records. */
  public List<Share> of(Configuration conf, int rank, int ranks) throws IOException {
    FileOpener opener = new FileOpener(conf, () -> {});
    List<Share> shares =
        whole
            ? SharePlanner.wholeFiles(files, rank, ranks)
            : SharePlanner.forRank(files, rank, ranks, file -> count(file, opener, Long.MAX_VALUE));
    LOG.info(
        "Rank {} of {} gets {}: {}.",
        rank,
        ranks,
        whole ? "whole files" : "records of text",
        Share.describe(shares));
    return shares;
  }

  /** Writes a whole file as it is stored, or else the rank's records, each ended by a newline. */
  public void copy(Configuration conf, Share share, int rank, OutputStream out) throws IOException {
    if (whole) {
      try (InputStream in = share.file().open(conf)) {
        in.transferTo(out);
      }
    } else {
      FileOpener opener = new FileOpener(conf, () -> {});
      Share.read(
          List.of(share),
          file -> open(file, opener),
          owner -> owner == rank,
          (owner, records) -> records.copyTo(out));
    }
  }

  private long count(InputFile file, FileOpener opener, long enough) throws IOException {
    try (TextRecords records = open(file, opener)) {
      records.startGroup(0);
      long count = 0;
      while (count < enough && records.next()) {
        count++;
      }
      return count;
    }
  }

  private TextRecords open(InputFile file, FileOpener opener) throws IOException {
    return FormatReader.of(format == null ? file.formatByName() : format)
        .openUnparsed(file, opener, headers);
  }
}
