package io.weft.core.settings;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import java.util.List;

/** The TCP ports that a job may listen on, with both ends included. */
public record PortRange(int from, int to) {
  private static final int LOWEST = 1024;
  private static final int HIGHEST = 65535;

  static PortRange parse(String text) {
    List<String> ends = Splitter.on('-').trimResults().splitToList(text);
    Integer from = Ints.tryParse(ends.get(0));
    Integer to = ends.size() == 2 ? Ints.tryParse(ends.get(1)) : null;
    if (from == null || to == null || from < LOWEST || from > to || to > HIGHEST) {
      throw new IllegalArgumentException(
          "FROM-TO, such as 30000-30999, between %d and %d".formatted(LOWEST, HIGHEST));
    }
    return new PortRange(from, to);
  }

  public int size() {
    return to - from + 1;
  }

  public boolean contains(int port) {
    return from <= port && port <= to;
  }

  @Override
  public String toString() {
    return from + "-" + to;
  }
}
