package io.weft.data.schema;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.gson.JsonElement;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

  /** The start of an array as NumPy prints it, and so as pandas writes a list: with no commas. */
  private static final Pattern NUMPY_START =
      Pattern.compile("\\[\\s*('[^']*'|[-+.\\de]+)\\s+[-'\\d]");

  private static final Pattern NUMPY_ITEM = Pattern.compile("'([^']*)'|\"([^\"]*)\"|[^\\s\\[\\]]+");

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
   * Parses a flat JSON array or object, whose strings may be in Python's single quotes, or an array
   * as NumPy prints it. Any other text is a list in Hive's form, which has one item if it has no
   * separator.
   *
   * @return null if the JSON is malformed or nested
   */
  static @Nullable Items parse(String text) {
    if (!text.startsWith("[") && !text.startsWith("{")) {
      return new ObjectItems(null, Splitter.on(HIVE_SEPARATOR).splitToList(text));
    }
    if (NUMPY_START.matcher(text).lookingAt()) {
      return parseNumPy(text);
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

  /** Null if NumPy left the middle out, as it does with a long array. */
  private static @Nullable Items parseNumPy(String text) {
    List<@Nullable Object> values = new ArrayList<>();
    try {
      for (Matcher item = NUMPY_ITEM.matcher(text); item.find(); ) {
        String quoted = item.group(1) != null ? item.group(1) : item.group(2);
        values.add(
            quoted != null
                ? quoted
                : item.group().equals("nan") ? null : new BigDecimal(item.group()));
      }
    } catch (NumberFormatException e) {
      return null;
    }
    return new ObjectItems(null, values);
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

  /** The items as a file of text would hold them. */
  static String textOf(Items items) {
    StringJoiner text =
        items.hasKeys() ? new StringJoiner(", ", "{", "}") : new StringJoiner(", ", "[", "]");
    Cell part = new Cell(Cell.DecimalMark.POINT);
    for (int item = 0; item < items.count(); item++) {
      String key = "";
      if (items.hasKeys()) {
        items.key(item, part);
        key = part.text() + ": ";
      }
      items.value(item, part);
      text.add(key + part.text());
    }
    return text.toString();
  }
}
