package io.weft.core.features;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What was made of some columns, for the summary and the page.
 *
 * @param features in words
 * @param count how many columns there are, of which {@code names} has the first 100
 */
public record ColumnReport(String type, String features, int count, List<String> names) {
  private static final int MOST_NAMES = 100;

  /** One report for each column. */
  public static List<ColumnReport> ofEach(List<Column> columns, Encoding encoding) {
    int[] first = Column.firstFields(columns);
    return IntStream.range(0, columns.size())
        .mapToObj(
            place -> {
              Column column = columns.get(place);
              return new ColumnReport(
                  Ascii.toLowerCase(column.type().name()).replace('_', ' '),
                  describe(column, encoding.recipe(), first[place]),
                  1,
                  List.of(column.name()));
            })
        .toList();
  }

  /** One report for each way in which columns were treated. */
  public static List<ColumnReport> of(List<Column> columns, Encoding encoding) {
    Map<List<String>, List<String>> names = new LinkedHashMap<>();
    for (ColumnReport column : ofEach(columns, encoding)) {
      names
          .computeIfAbsent(List.of(column.type, column.features), unused -> new ArrayList<>())
          .addAll(column.names);
    }
    List<ColumnReport> reports = new ArrayList<>();
    names.forEach(
        (how, all) ->
            reports.add(
                new ColumnReport(
                    how.get(0), how.get(1), all.size(), all.stream().limit(MOST_NAMES).toList())));
    Recipe recipe = encoding.recipe();
    if (recipe != null && !recipe.crosses().isEmpty()) {
      List<String> crosses =
          recipe.crosses().stream()
              .map(
                  cross ->
                      cross.stream()
                          .map(place -> columns.get(place).name())
                          .collect(Collectors.joining(":")))
              .toList();
      reports.add(new ColumnReport("cross", "each combination", crosses.size(), crosses));
    }
    return reports;
  }

  /** A sentence for the user. */
  public String describe() {
    int more = count - Math.min(names.size(), 8);
    return "%s%s (%s): %s."
        .formatted(
            String.join(", ", Iterables.limit(names, 8)),
            more > 0 ? " and " + more + " more" : "",
            type,
            features);
  }

  private static String describe(Column column, @Nullable Recipe recipe, int field) {
    if (recipe == null) {
      return column.categorical() ? "each category" : "value";
    }
    List<Recipe.Kind> kinds = recipe.fields().get(field).features();
    if (kinds.isEmpty()) {
      return "nothing, since nearly every row has a new value or none";
    }
    return kinds.stream()
        .filter(kind -> kind != Recipe.Kind.ENTRIES || column.size() == 0)
        .map(
            kind ->
                switch (kind) {
                  case VALUE ->
                      column.size() > 0 ? "each of " + column.size() + " values" : "value";
                  case BUCKET -> "bucket";
                  case CATEGORY -> column.categorical() ? "each category" : "exact value";
                  case HOUR -> "hour";
                  case WEEKDAY -> "day of the week";
                  case ENTRIES -> "each entry's value";
                })
        .collect(Collectors.joining(", "));
  }
}
