package io.weft.checkpoint;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The name of a checkpoint's folder: {@code checkpoint-0000000007}, or {@code
 * damaged-checkpoint-0000000007} once it has been set aside.
 */
record CheckpointName(long sequence, boolean isSetAside) {
  // Matches only the names that text() makes, so that a user's own "checkpoint-7" is never pruned.
  private static final Pattern FORM =
      Pattern.compile("(damaged-)?checkpoint-(\\d{10}|[1-9]\\d{10,17})");

  static Optional<CheckpointName> parse(String name) {
    Matcher form = FORM.matcher(name);
    return form.matches()
        ? Optional.of(new CheckpointName(Long.parseLong(form.group(2)), form.group(1) != null))
        : Optional.empty();
  }

  String text() {
    return String.format(Locale.ROOT, "%scheckpoint-%010d", isSetAside ? "damaged-" : "", sequence);
  }
}
