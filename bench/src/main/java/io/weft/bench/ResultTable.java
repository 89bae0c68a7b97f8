package io.weft.bench;

import java.util.LinkedHashMap;
import java.util.Map;

/** Named samples, printed as a table in the order in which they first came. */
final class ResultTable {
  private final Map<String, Samples> samples = new LinkedHashMap<>();

  void add(String name, Number value) {
    samples.computeIfAbsent(name, key -> new Samples()).add(value.doubleValue());
  }

  /** Adds a figure of Weft's, its baseline's from the same round, and their ratio. */
  void compare(String name, Number weft, String peer, double baseline) {
    add(name + ", Weft", weft);
    add(name + ", " + peer, baseline);
    add(name + ", Weft over " + peer, weft.doubleValue() / baseline);
  }

  void print() {
    System.out.println("| Figure | Median | Range |\n|---|---|---|");
    samples.forEach(
        (name, values) -> System.out.printf("| %s | %s |%n", name, values.cells("%.4g")));
  }
}
