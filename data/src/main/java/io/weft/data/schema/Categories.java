package io.weft.data.schema;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The text of the categories met, for models that number categories. It keeps the first few
 * thousand of each column, or only those that are wanted. Any thread may use it.
 */
public final class Categories {
  private static final int MOST_PER_COLUMN = 20_000;

  private final List<Map<Long, String>> texts;

  private final @Nullable List<Set<Long>> wanted;

  /** {@code wanted} has keys for each column, or is null. */
  public Categories(Schema schema, @Nullable List<Set<Long>> wanted) {
    this.wanted = wanted;
    texts =
        Stream.<Map<Long, String>>generate(ConcurrentHashMap::new)
            .limit(schema.columns().size())
            .toList();
  }

  void add(int place, long key, Cell cell) {
    Map<Long, String> known = texts.get(place);
    if ((wanted == null ? known.size() < MOST_PER_COLUMN : wanted.get(place).contains(key))
        && !known.containsKey(key)) {
      known.put(key, cell.text());
    }
  }

  /** Whether it has the texts of these keys of each column. */
  public boolean hasAll(List<Set<Long>> keys) {
    return IntStream.range(0, keys.size())
        .allMatch(place -> texts.get(place).keySet().containsAll(keys.get(place)));
  }

  /** Null for a category that was not kept. */
  public @Nullable String textOf(int place, long key) {
    return texts.get(place).get(key);
  }
}
