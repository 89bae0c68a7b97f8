package io.weft.data.format;

import io.weft.data.file.FileOpener;
import io.weft.data.file.RowLocation;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.Row;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Counts skipped rows against {@code --max-bad-rows}. A read may be abandoned and done again, so a
 * bad row counts for good only once its block is stored. For one thread; each read has a counter of
 * its {@linkplain #forNewRead own}.
 */
public final class BadRowCounter {
  /** A row that was skipped, and why. */
  public record Skipped(RowLocation location, String why) {
    public String describe(FileOpener opener) throws IOException {
      return location.describe(opener, why);
    }
  }

  private final long allowed;
  private final AtomicLong stored;
  private long pending;

  public BadRowCounter(long allowed) {
    this(allowed, new AtomicLong());
  }

  private BadRowCounter(long allowed, AtomicLong stored) {
    this.allowed = allowed;
    this.stored = stored;
  }

  /**
   * Parses the source's row. Returns null for a good row, and the reason for a bad one that is
   * skipped. Throws if the row cannot be skipped, or is one more than the limit.
   */
  public @Nullable Skipped parse(RowSource source, Row into) throws IOException {
    try {
      source.parse(into);
      return null;
    } catch (BadRowException e) {
      if (!e.isSkippable()) {
        throw source.refuse(e.message());
      }
      if (stored.get() + ++pending > allowed) {
        throw source.refuse(
            e.message()
                + (allowed == 0
                    ? " If such rows are few, --max-bad-rows skips them."
                    : " That is more bad rows than the " + allowed + " of --max-bad-rows."));
      }
      return new Skipped(source.location(), e.message());
    }
  }

  /** Notes that a block with so many bad rows is stored, so that they will not be met again. */
  public void keep(int badRows) {
    pending -= badRows;
    stored.addAndGet(badRows);
  }

  /** A counter that shares the stored blocks' count with this one. Any thread may ask for one. */
  public BadRowCounter forNewRead() {
    return new BadRowCounter(allowed, stored);
  }
}
