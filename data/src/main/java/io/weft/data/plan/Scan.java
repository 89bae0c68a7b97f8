package io.weft.data.plan;

import io.weft.data.file.FileOpener;
import io.weft.data.format.BadRowCounter;
import io.weft.data.format.ReadContext;
import io.weft.data.format.RowSource;
import io.weft.data.schema.Row;
import io.weft.data.schema.Rows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Streams a lane's rows for prediction, in the input's order and keeping nothing. A bad row keeps
 * its place, so that the output has a line for every line of input. For one thread.
 */
public final class Scan {
  private static final Logger LOG = LoggerFactory.getLogger(Scan.class);
  private static final int BATCH_ROWS = 1024;

  /** Ends a batch early, so that very long rows take bounded memory. */
  private static final int BATCH_BYTES = 8 << 20;

  /** Takes the rows. */
  public interface Sink {
    /**
     * Takes up to 1,024 rows. The arguments are valid only during the call.
     *
     * @param ids for each row, the cells of {@link InputPlan#idNames}
     * @param bad the rows that could not be read, which have no entries
     */
    void accept(Rows rows, List<List<@Nullable Object>> ids, BitSet bad) throws IOException;
  }

  /**
   * What a scan found.
   *
   * @param rows all that the sink was given, bad ones included
   * @param firstBadRow why the first bad row is bad, with its file and line
   */
  public record Result(long rows, long badRows, @Nullable String firstBadRow, long skippedLines) {}

  private final BadRowCounter badRowCounter;
  private final Sink sink;
  private final Row row = new Row();
  private final Rows batch = new Rows();
  private final List<List<@Nullable Object>> ids = new ArrayList<>();
  private final BitSet bad = new BitSet();
  private int batchBytes;
  private long rows;
  private long badRows;
  private BadRowCounter.@Nullable Skipped firstBadRow;

  private Scan(long maxBadRows, Sink sink) {
    badRowCounter = new BadRowCounter(maxBadRows);
    this.sink = sink;
  }

  /**
   * Gives the sink every row of a lane, in order. A compressed file or a row group belongs whole to
   * one lane.
   *
   * @param onProgress see {@link FileOpener#onProgress}
   * @throws BadInputException if the lane has more than {@code maxBadRows} bad rows
   */
  public static Result lane(
      InputPlan plan, Configuration conf, int lane, long maxBadRows, Runnable onProgress, Sink sink)
      throws IOException {
    List<Share> shares = SharePlanner.forPrediction(plan, lane);
    LOG.info("Reading lane {} from {}.", lane, Share.describe(shares));
    FileOpener opener = new FileOpener(conf, onProgress);
    ReadContext context = new ReadContext(plan.layout(), opener, null);
    Scan scan = new Scan(maxBadRows, sink);
    int skipped =
        Share.read(shares, context::open, owner -> true, (owner, source) -> scan.add(source))
            .size();
    scan.flush();
    String first = scan.firstBadRow == null ? null : scan.firstBadRow.describe(opener);
    LOG.info("Lane {} had {} rows, {} of them unreadable.", lane, scan.rows, scan.badRows);
    return new Result(scan.rows, scan.badRows, first, skipped);
  }

  private void add(RowSource source) throws IOException {
    BadRowCounter.Skipped skipped = badRowCounter.parse(source, row);
    if (skipped != null) {
      if (badRows++ == 0) {
        firstBadRow = skipped;
      }
      bad.set(batch.size());
      row.clear();
    }
    row.appendTo(batch);
    ids.add(source.ids());
    rows++;
    batchBytes += source.size();
    if (batch.size() == BATCH_ROWS || batchBytes >= BATCH_BYTES) {
      flush();
    }
  }

  private void flush() throws IOException {
    if (batch.size() > 0) {
      sink.accept(batch, ids, bad);
    }
    batch.clear();
    ids.clear();
    bad.clear();
    batchBytes = 0;
  }
}
