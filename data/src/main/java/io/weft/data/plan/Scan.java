package io.weft.data.plan;

import io.weft.data.file.InputFile;
import io.weft.data.format.BadRowCounter;
import io.weft.data.format.ReadContext;
import io.weft.data.format.RowSource;
import io.weft.data.schema.Row;
import io.weft.data.schema.Rows;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Streams a lane's rows for prediction, keeping nothing. Here lanes are contiguous shares, so that
 * one after the other they give the input's order. For one thread.
 */
public final class Scan {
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
    void accept(Rows rows, List<List<String>> ids, BitSet bad) throws IOException;
  }

  /**
   * What a scan found.
   *
   * @param rows all that the sink was given, bad ones included
   * @param firstBadRow why the first bad row is bad, with its file and line
   */
  public record Result(long rows, long badRows, @Nullable String firstBadRow) {}

  private final ReadContext context;
  private final BadRowCounter badRowCounter;
  private final Sink sink;
  private final Row row = new Row();
  private final Rows batch = new Rows();
  private final List<List<String>> ids = new ArrayList<>();
  private final BitSet bad = new BitSet();
  private int batchBytes;
  private long rows;
  private long badRows;
  private BadRowCounter.@Nullable Skipped firstBadRow;

  private Scan(ReadContext context, BadRowCounter badRowCounter, Sink sink) {
    this.context = context;
    this.badRowCounter = badRowCounter;
    this.sink = sink;
  }

  /**
   * Gives the sink every row of a lane, in order. A compressed file or a row group belongs whole to
   * one lane.
   *
   * @param onProgress as for a {@link io.weft.data.cache.Dataset}
   * @throws BadInputException if the lane has more than {@code maxBadRows} bad rows
   */
  public static Result lane(
      InputPlan plan, Configuration conf, int lane, long maxBadRows, Runnable onProgress, Sink sink)
      throws IOException {
    Objects.checkIndex(lane, plan.lanes());
    ReadContext context = new ReadContext(plan.layout(), conf, false, onProgress);
    Scan scan = new Scan(context, new BadRowCounter(maxBadRows), sink);
    long from = scale(plan.bytes(), lane, plan.lanes());
    long to = scale(plan.bytes(), lane + 1L, plan.lanes());
    long start = 0;
    for (InputFile file : plan.files()) {
      long first = Math.max(0, from - start);
      long end = Math.min(file.length(), to - start);
      if (first < end) {
        scan.read(file, plan.canCut(file), first, end);
      }
      start += file.length();
    }
    scan.flush();
    BadRowCounter.Skipped skipped = scan.firstBadRow;
    return new Result(scan.rows, scan.badRows, skipped == null ? null : skipped.describe(context));
  }

  private void read(InputFile file, boolean canCut, long from, long to) throws IOException {
    try (RowSource source = context.open(file)) {
      if (canCut) {
        source.startRange(from, to);
        drain(source);
        return;
      }
      long[] groups = source.groups();
      long total = Arrays.stream(groups).sum();
      long before = 0;
      for (int group = 0; group < groups.length; before += groups[group++]) {
        long middle = scale(file.length(), 2 * before + groups[group], 2 * total);
        if (from <= middle && middle < to) {
          source.startGroup(group);
          drain(source);
        }
      }
    }
  }

  private void drain(RowSource source) throws IOException {
    while (source.next()) {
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

  /** {@code bytes * part / whole}, whose product may pass 64 bits. */
  private static long scale(long bytes, long part, long whole) {
    return BigInteger.valueOf(bytes)
        .multiply(BigInteger.valueOf(part))
        .divide(BigInteger.valueOf(whole))
        .longValueExact();
  }
}
