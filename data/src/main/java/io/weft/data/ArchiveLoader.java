package io.weft.data;

import io.weft.api.Target;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.jspecify.annotations.Nullable;

/**
 * Parses lanes' shares of the compressed files, in one scan for many lanes. A lane's share runs on
 * from file to file and is cut into a block whenever it has a block's worth of text. For its {@link
 * Dataset}'s thread.
 */
final class ArchiveLoader {
  private static final int DAMAGE_SEARCH_BYTES = 64 << 20;

  private final Configuration conf;
  private final Target target;
  private final ParsedCache cache;
  private final Runnable onProgress;
  private final int blockBytes;
  private final List<Archive> archives;
  private final List<List<Block>> blocks;
  private final BitSet unscanned = new BitSet();

  ArchiveLoader(
      InputPlan plan,
      Configuration conf,
      Target target,
      ParsedCache cache,
      Runnable onProgress,
      int blockBytes) {
    this.conf = conf;
    this.target = target;
    this.cache = cache;
    this.onProgress = onProgress;
    this.blockBytes = blockBytes;
    archives = Archive.deal(plan);
    archives.forEach(archive -> Arrays.stream(archive.lanes()).forEach(unscanned::set));
    blocks =
        IntStream.range(0, plan.lanes()).<List<Block>>mapToObj(lane -> new ArrayList<>()).toList();
  }

  /** Whether {@link #blocks} would answer without reading. */
  boolean hasScanned(int lane) {
    return !unscanned.get(lane);
  }

  /** The lane's blocks. If they take a scan, it also serves the lanes in {@code held}. */
  List<Block> blocks(int lane, BitSet held) throws IOException {
    if (!hasScanned(lane)) {
      BitSet lanes = (BitSet) held.clone();
      lanes.set(lane);
      lanes.and(unscanned);
      scan(lanes);
      unscanned.andNot(lanes);
    }
    return blocks.get(lane);
  }

  private void scan(BitSet lanes) throws IOException {
    @Nullable Share[] shares = new Share[blocks.size()];
    lanes.stream().forEach(lane -> shares[lane] = new Share(blocks.get(lane)));
    CompressionCodecFactory codecs = new CompressionCodecFactory(conf);
    LineReader lines = new LineReader(onProgress);
    for (Archive archive : archives) {
      if (Arrays.stream(archive.lanes()).anyMatch(lanes::get)) {
        try (InputStream in = ArchiveStream.open(archive.file(), conf, codecs)) {
          lines.start(in, 0);
          deal(archive, in, lines, shares);
        }
      }
    }
    for (Share share : shares) {
      if (share != null && share.textBytes > 0) {
        share.cut();
      }
    }
  }

  private void deal(Archive archive, InputStream in, LineReader lines, @Nullable Share[] shares)
      throws IOException {
    LibSvmParser parser = new LibSvmParser(target);
    int turn = 0;
    long line = 1;
    try {
      for (; lines.next(); line++) {
        if (LibSvmParser.isRow(lines.bytes(), lines.from(), lines.to())) {
          Share share = shares[archive.lanes()[turn]];
          turn = (turn + 1) % archive.lanes().length;
          if (share != null) {
            share.add(lines, parser);
          }
        }
      }
    } catch (BadLineException e) {
      checkArchive(in);
      throw e.at(archive.file(), line);
    }
  }

  /**
   * Damage often shows as a garbled line well before the checksum that proves it, so reads on for a
   * while: the user should mend the archive and not look for that line.
   */
  private void checkArchive(InputStream in) throws IOException {
    byte[] buffer = new byte[64 << 10];
    for (int i = 0;
        i < DAMAGE_SEARCH_BYTES / buffer.length && in.readNBytes(buffer, 0, buffer.length) > 0;
        i++) {
      onProgress.run();
    }
  }

  /** One lane's part in a scan. */
  private final class Share {
    private final List<Block> stored;
    private BlockWriter block = new BlockWriter();
    private int blocksCut;
    private int textBytes;

    Share(List<Block> stored) {
      this.stored = stored;
    }

    void add(LineReader lines, LibSvmParser parser) throws IOException, BadLineException {
      if (!isStored()) {
        parser.parse(lines.bytes(), lines.from(), lines.to(), block);
      }
      textBytes += lines.to() - lines.from() + 1;
      if (textBytes >= blockBytes) {
        cut();
      }
    }

    void cut() throws IOException {
      if (!isStored()) {
        stored.add(block.store(cache));
        block = new BlockWriter();
      }
      blocksCut++;
      textBytes = 0;
    }

    /** Whether a scan that was broken off has left the current block in the cache. */
    private boolean isStored() {
      return blocksCut < stored.size();
    }
  }
}
