package io.weft.data;

import io.weft.api.Target;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;

/** Parses splits of uncompressed text, each into one block. For its {@link Dataset}'s thread. */
final class SplitLoader {
  private final Configuration conf;
  private final Target target;
  private final ParsedCache cache;
  private final Runnable onProgress;

  SplitLoader(Configuration conf, Target target, ParsedCache cache, Runnable onProgress) {
    this.conf = conf;
    this.target = target;
    this.cache = cache;
    this.onProgress = onProgress;
  }

  Block load(List<Splits.Range> ranges) throws IOException {
    LineReader lines = new LineReader(onProgress);
    LibSvmParser parser = new LibSvmParser(target);
    BlockWriter block = new BlockWriter();
    for (int next = 0; next < ranges.size(); ) {
      InputFile file = ranges.get(next).file();
      try (FSDataInputStream in = file.open(conf)) {
        for (; next < ranges.size() && ranges.get(next).file().equals(file); next++) {
          parse(ranges.get(next), in, lines, parser, block);
        }
      }
    }
    return block.store(cache);
  }

  private static void parse(
      Splits.Range range,
      FSDataInputStream in,
      LineReader lines,
      LibSvmParser parser,
      BlockWriter block)
      throws IOException {
    // The byte before the range tells whether a line starts at its very first byte.
    seek(in, lines, Math.max(0, range.from() - 1));
    if (range.from() > 0) {
      lines.skipLine(range.to());
    }
    for (long start = lines.position(); start < range.to(); start = lines.position()) {
      try {
        if (!lines.next()) {
          throw BadInputException.changed(range.file().path() + " has become shorter");
        }
        if (LibSvmParser.isRow(lines.bytes(), lines.from(), lines.to())) {
          parser.parse(lines.bytes(), lines.from(), lines.to(), block);
        }
      } catch (BadLineException e) {
        throw e.at(range.file(), lineNumber(in, lines, start));
      }
    }
  }

  /** Counts from the top of the file, which only an error is worth. */
  private static long lineNumber(FSDataInputStream in, LineReader lines, long lineStart)
      throws IOException {
    seek(in, lines, 0);
    for (long before = -1; before < lines.count() && lines.position() < lineStart; ) {
      before = lines.count();
      lines.skipLine(lineStart);
    }
    return lines.count() + 1;
  }

  private static void seek(FSDataInputStream in, LineReader lines, long offset) throws IOException {
    in.seek(offset);
    lines.start(in, offset);
  }
}
