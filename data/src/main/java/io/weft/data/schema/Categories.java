package io.weft.data.schema;

import static com.google.common.base.Preconditions.checkNotNull;

import java.util.HashMap;
import java.util.Map;

/** The text of each category met, for models that number categories. For one thread. */
public final class Categories {
  private static final int MAX_PER_COLUMN = 10_000;

  private final Map<Long, String> texts = new HashMap<>();
  private final int[] counts;

  public Categories(Schema schema) {
    counts = new int[schema.columns().size()];
  }

  public void add(int place, String column, long key, Cell cell) throws BadRowException {
    if (texts.containsKey(key)) {
      return;
    }
    if (counts[place] == MAX_PER_COLUMN) {
      throw BadRowException.fatal(
          cell.quote(column) + " makes more than 10,000 categories, which is this model's limit",
          "Leave the column out with --ignore, or merge its rare categories");
    }
    counts[place]++;
    texts.put(key, cell.text());
  }

  public String textOf(long key) {
    return checkNotNull(texts.get(key), "No row parsed here has a category with key %s", key);
  }
}
