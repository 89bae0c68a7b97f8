package io.weft.it.trainer;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * A local file in which workers note when they compute a batch, so that pauses can be measured
 * without the master. Times are milliseconds since 1970.
 */
public record BatchTimes(Path file) {
  public void note(long time) {
    try {
      Files.writeString(file, time + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** In order. */
  public long[] times() {
    try (Stream<String> lines = Files.lines(file)) {
      return lines.mapToLong(Long::parseLong).sorted().toArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** How many batches were begun after one moment and before another. */
  public long countBetween(long from, long to) {
    return Arrays.stream(times()).filter(time -> time > from && time < to).count();
  }

  /**
   * The longest stretch without a batch that lies between two moments, or reaches into that time.
   */
  public long longestPause(long from, long to) {
    long[] times = times();
    long longest = 0;
    for (int i = 1; i < times.length; i++) {
      if (times[i] > from && times[i - 1] < to) {
        longest = Math.max(longest, times[i] - times[i - 1]);
      }
    }
    return longest;
  }
}
