package io.weft.data.schema;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.gson.JsonElement;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Items that are Java objects: those given to a scorer, or parsed from a cell of text.
 *
 * @param keys null for a list
 */
record ObjectItems(@Nullable List<?> keys, List<?> values) implements Items {
  /** What separates a list's items in Hive's text. */
  private static final char HIVE_SEPARATOR = '\002';

  /** The items of a collection, an array or a map. Null for any other object. */
  static @Nullable Items of(Object value) {
    if (value instanceof Map<?, ?> map) {
      return new ObjectItems(new ArrayList<>(map.keySet()), new ArrayList<>(map.values()));
    }
    if (value.getClass().isArray()) {
      return new ObjectItems(
          null,
          IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i)).toList());
    }
    return value instanceof Collection<?> list
        ? new ObjectItems(null, new ArrayList<>(list))
        : null;
  }

  /** Whether the text starts as JSON's arrays and objects do, or is a list in Hive's text. */
  static boolean looksNested(String text) {
    return text.startsWith("[") || text.startsWith("{") || text.indexOf(HIVE_SEPARATOR) >= 0;
  }

  /**
   * Parses a flat JSON array or object, whose strings may be in Python's single quotes. Any other
   * text is a list in Hive's form, which has one item if it has no separator.
   *
   * @return null if the JSON is malformed or nested
   */
  static @Nullable Items parse(String text) {
    if (!text.startsWith("[") && !text.startsWith("{")) {
      return new ObjectItems(null, Splitter.on(HIVE_SEPARATOR).splitToList(text));
    }
    List<@Nullable Object> values = new ArrayList<>();
    List<String> keys = text.startsWith("{") ? new ArrayList<>() : null;
    try {
      JsonElement json = JsonParser.parseString(text);
      if (keys != null) {
        keys.addAll(json.getAsJsonObject().keySet());
      }
      for (JsonElement item :
          keys == null ? json.getAsJsonArray() : json.getAsJsonObject().asMap().values()) {
        boolean isNumber = !item.isJsonNull() && item.getAsJsonPrimitive().isNumber();
        values.add(
            item.isJsonNull() ? null : isNumber ? item.getAsBigDecimal() : item.getAsString());
      }
    } catch (JsonParseException | IllegalStateException | NumberFormatException e) {
      return null;
    }
    return new ObjectItems(keys, values);
  }

  @Override
  public int count() {
    return values.size();
  }

  @Override
  public void value(int item, Cell into) {
    into.setObject(values.get(item));
  }

  @Override
  public boolean hasKeys() {
    return keys != null;
  }

  @Override
  public void key(int item, Cell into) {
    into.setObject(requireNonNull(keys).get(item));
  }
}
