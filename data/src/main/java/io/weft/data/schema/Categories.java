package io.weft.data.schema;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The text of the categories met, for models that number categories. It keeps the first few
 * thousand of each column, among which are all that are common. For one thread.
 */
public final class Categories {
  private static final int MOST_PER_COLUMN = 20_000;

  private final List<Map<Long, String>> texts;

  public Categories(Schema schema) {
    texts =
        Stream.<Map<Long, String>>generate(HashMap::new).limit(schema.columns().size()).toList();
  }

  void add(int place, long key, Cell cell) {
    Map<Long, String> known = texts.get(place);
    if (known.size() < MOST_PER_COLUMN && !known.containsKey(key)) {
      known.put(key, cell.text());
    }
  }

  /** Null for a category that was not kept. */
  public @Nullable String textOf(int place, long key) {
    return texts.get(place).get(key);
  }
}
