package io.weft.models;

import io.weft.api.ColumnType;
import io.weft.api.Setup;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * The {@link Setup} that a learner sees. It notes what is read, so that a misspelt {@code --param}
 * is refused.
 */
public record Params(
    int classes,
    int columns,
    long features,
    double entriesPerRow,
    int threads,
    int gpus,
    List<String> columnNames,
    List<ColumnType> columnTypes,
    int numbers,
    int labels,
    Map<String, String> given,
    Set<String> read)
    implements Setup {
  Params(Map<String, String> given, Shape shape) {
    this(
        shape.classes(),
        shape.columns(),
        shape.features(),
        shape.entriesPerRow(),
        shape.threads(),
        shape.gpus(),
        shape.table().names(),
        shape.table().types(),
        shape.table().numbers(),
        shape.table().labels(),
        given,
        new TreeSet<>());
  }

  @Override
  public String text(String name, String fallback) {
    return parse(name, fallback, text -> text, "text");
  }

  @Override
  public int integer(String name, int fallback) {
    return parse(name, fallback, text -> Integer.valueOf(text.strip()), "a whole number");
  }

  @Override
  public double number(String name, double fallback) {
    return parse(name, fallback, Params::finite, "a number");
  }

  void requireAllRead(String model) {
    for (String name : given.keySet()) {
      if (!read.contains(name)) {
        throw new BadModelException(
            "--model %s has no parameter %s. It takes %s."
                .formatted(model, name, read.isEmpty() ? "none" : String.join(", ", read)));
      }
    }
  }

  private <T> T parse(String name, T fallback, Function<String, T> parser, String kind) {
    read.add(name);
    String text = given.get(name);
    try {
      return text == null ? fallback : parser.apply(text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(
          "--param %s is \"%s\". It must be %s.".formatted(name, text, kind), e);
    }
  }

  private static double finite(String text) {
    double value = new BigDecimal(text.strip()).doubleValue();
    if (Double.isInfinite(value)) {
      throw new NumberFormatException(text);
    }
    return value;
  }
}
