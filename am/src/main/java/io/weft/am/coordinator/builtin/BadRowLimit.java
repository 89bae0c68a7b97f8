package io.weft.am.coordinator.builtin;

import io.weft.core.HumanReadable;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds the rows that all lanes together skipped to {@code --max-bad-rows}. */
final class BadRowLimit {
  private BadRowLimit() {}

  /** Fails the job, or warns, if there are any. */
  static void judge(PhaseContext parts, long count, Stream<@Nullable String> firstOfEachLane) {
    if (count == 0) {
      return;
    }
    int allowed = parts.context().settings().get(Options.MAX_BAD_ROWS);
    String example = firstOfEachLane.filter(Objects::nonNull).findFirst().orElse("");
    if (count > allowed) {
      parts
          .context()
          .fail(
              "The input has %s, and --max-bad-rows is %s. One of them: %s"
                  .formatted(HumanReadable.count(count, "bad row"), allowed, example));
    } else {
      parts
          .eventLog()
          .note(
              JobEvent.Type.WARNING,
              "Skipped %s, such as %s".formatted(HumanReadable.count(count, "bad row"), example));
    }
  }
}
