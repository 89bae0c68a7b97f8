package io.weft.client.follow;

import com.google.common.base.Joiner;
import io.weft.core.HumanReadable;
import io.weft.core.status.Summary;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** A validation's figures in words. */
public final class ValidationText {
  private static final Set<String> COUNTS = Set.of("rows", "groups");

  private ValidationText() {}

  /** The measures that are one number, on one line. */
  public static String line(Map<String, ?> validation) {
    return Joiner.on(", ").withKeyValueSeparator(" ").join(spelled(validation));
  }

  /** The same for two models, side by side. */
  static String table(Map<String, ?> model, Map<String, ?> against) {
    Map<String, String> second = spelled(against);
    List<List<String>> rows = new ArrayList<>(List.of(List.of("", "--model-dir", "--against")));
    spelled(model)
        .forEach((name, value) -> rows.add(List.of(name, value, second.getOrDefault(name, "-"))));
    return StatusText.table(rows);
  }

  private static Map<String, String> spelled(Map<String, ?> validation) {
    Map<String, String> words = new LinkedHashMap<>();
    Summary.numbersIn(validation)
        .forEach(
            (name, value) ->
                words.put(
                    name,
                    COUNTS.contains(name)
                        ? HumanReadable.number(value.longValue())
                        : String.format(Locale.ROOT, "%.4f", value.doubleValue())));
    return words;
  }
}
