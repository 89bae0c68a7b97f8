package io.weft.data.format;

import io.weft.data.file.RowLocation;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.Row;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Counts skipped rows against the number allowed. For one thread. */
public final class BadRowCounter {
  /** A row that was skipped, and why. */
  public record Skipped(RowLocation location, String why) {
    public static @Nullable Skipped earlier(@Nullable Skipped one, @Nullable Skipped other) {
      return one == null || (other != null && other.location.compareTo(one.location) < 0)
          ? other
          : one;
    }

    public String describe(ReadContext context) throws IOException {
      return location.describe(context.conf, context.onProgress) + ": " + why;
    }
  }

  private final long allowed;
  private long kept;
  private long pending;

  public BadRowCounter(long allowed) {
    this.allowed = allowed;
  }

  /** Parses the source's row, and returns null unless that is bad but may be skipped. */
  public @Nullable Skipped parse(RowSource source, Row into) throws IOException {
    try {
      source.parse(into);
      return null;
    } catch (BadRowException e) {
      if (!e.isSkippable()) {
        throw source.refuse(e.message());
      }
      if (kept + ++pending > allowed) {
        throw source.refuse(
            e.message()
                + (allowed == 0
                    ? " If such rows are few, --max-bad-rows skips them."
                    : " That is more bad rows than the " + allowed + " of --max-bad-rows."));
      }
      return new Skipped(source.location(), e.message());
    }
  }

  /** Notes that a block is stored, so that its bad rows will not be met again. */
  public void keep(int badRows) {
    pending -= badRows;
    kept += badRows;
  }

  /** Forgets the bad rows of work that was broken off, since it will be done again. */
  public void forgetPending() {
    pending = 0;
  }
}
