package io.weft.am.coordinator.builtin;

import static io.weft.core.HumanReadable.count;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.core.settings.Options;
import org.jspecify.annotations.Nullable;

/** Adds up the rows that the lanes skipped, and holds them to {@code --max-bad-rows}. */
final class BadRowCounter {
  private long total;
  private String example = "";

  void add(long badRows, @Nullable String first) {
    total += badRows;
    example = example.isEmpty() && first != null ? first : example;
  }

  long total() {
    return total;
  }

  /** Fails the job if there are too many, and warns if there are any. */
  void check(CoordinatorContext context) {
    int allowed = context.settings().get(Options.MAX_BAD_ROWS);
    String rows = count(total, "bad row");
    if (total > allowed) {
      context.fail(
          "The input has %s, and --max-bad-rows is %s. One of them: %s", rows, allowed, example);
    } else if (total > 0) {
      context.warn("Skipped %s, such as %s", rows, example);
    }
  }
}
