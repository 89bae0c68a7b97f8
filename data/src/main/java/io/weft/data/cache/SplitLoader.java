package io.weft.data.cache;

import io.weft.data.file.InputFile;
import io.weft.data.format.BadRowCounter;
import io.weft.data.format.ReadContext;
import io.weft.data.format.RowSource;
import io.weft.data.plan.SharePlanner;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Parses splits of plain text, each into one block, once. For its {@link Dataset}'s thread. */
final class SplitLoader {
  private final SharePlanner splits;
  private final ReadContext context;
  private final BadRowCounter badRows;
  private final ParsedCache cache;
  private final Map<Long, Block> parsed = new HashMap<>();

  SplitLoader(SharePlanner splits, ReadContext context, BadRowCounter badRows, ParsedCache cache) {
    this.splits = splits;
    this.context = context;
    this.badRows = badRows;
    this.cache = cache;
  }

  Block block(int lane, int split) throws IOException {
    long key = (long) lane * splits.perLane() + split;
    Block block = parsed.get(key);
    if (block == null) {
      block = load(splits.ranges(lane, split));
      parsed.put(key, block);
    }
    return block;
  }

  /** Gives back the memory of every block. The loader is then spent. */
  void release() {
    parsed.values().forEach(block -> cache.release(block.place()));
  }

  private Block load(List<SharePlanner.Range> ranges) throws IOException {
    badRows.forgetPending();
    BlockWriter block = new BlockWriter(context.layout, badRows);
    for (int next = 0; next < ranges.size(); ) {
      InputFile file = ranges.get(next).file();
      try (RowSource source = context.open(file)) {
        for (; next < ranges.size() && ranges.get(next).file().equals(file); next++) {
          source.startRange(ranges.get(next).from(), ranges.get(next).to());
          while (source.next()) {
            block.add(source);
          }
        }
      }
    }
    return block.store(cache);
  }
}
