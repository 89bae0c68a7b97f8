package io.weft.data.format;

import com.google.common.collect.Sets;
import io.weft.api.ColumnType;
import io.weft.data.file.BadInputException;
import io.weft.data.file.InputFile;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A table's columns, and how the user's options and a model's schema refer to them. */
public final class Columns {
  public static final int MAX_COLUMNS = 65_536;
  private static final int NAMES_SHOWN = 30;
  private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?");

  private final InputFile file;
  private final List<String> names;
  private final Set<String> named;
  private final boolean hasHeader;

  /** The columns that some part lacks. */
  private final Set<String> optional = new HashSet<>();

  /**
   * For a format that declares types, each column's; empty for one that no feature can be made of.
   */
  private final Map<String, Optional<ColumnType>> declared = new HashMap<>();

  private final Map<String, ValueType> valueTypes = new HashMap<>();

  /**
   * The columns of a table's first file.
   *
   * @throws BadInputException if there are too many, or a name is repeated
   */
  public Columns(InputFile file, List<String> names, boolean hasHeader) throws BadInputException {
    checkCount(file, names.size());
    this.file = file;
    this.names = new ArrayList<>(names);
    this.hasHeader = hasHeader;
    named = new HashSet<>();
    for (String name : names) {
      if (!named.add(name)) {
        throw file.refuse(
            "has two columns named " + InputExcerpt.of(name) + ". Give each its own name");
      }
    }
    named.addAll(file.partitions().keySet());
  }

  /** Takes in the columns of a later part of the table, which may have gained or lost some. */
  public void addPart(InputFile part, List<String> own) throws BadInputException {
    Set<String> before = new HashSet<>(names);
    if (!areOfOneTable(own, before)) {
      throw disagree(part, own, names);
    }
    optional.addAll(Sets.symmetricDifference(before, new HashSet<>(own)));
    own.stream().filter(before::add).forEach(names::add);
    named.addAll(own);
    checkCount(part, names.size());
  }

  /**
   * Notes the type that a part gives a column. Text in any part makes it a category. A number gives
   * way to any other type, since pyarrow stores a column of nothing but nulls as one.
   */
  public void declare(String name, Optional<ColumnType> type, ValueType values) {
    valueTypes.merge(name, values, ValueType::or);
    declared.merge(
        name,
        type,
        (first, later) ->
            first.isEmpty()
                    || later.equals(Optional.of(ColumnType.CATEGORY))
                    || (later.isPresent() && first.get() == ColumnType.NUMBER)
                ? later
                : first);
  }

  /** Whether a part shares enough columns with a table to be of it: half of the fewer. */
  public static boolean areOfOneTable(List<String> part, Set<String> table) {
    return 2 * part.stream().filter(table::contains).count() >= Math.min(part.size(), table.size());
  }

  public static void checkCount(InputFile file, int count) throws BadInputException {
    if (count > MAX_COLUMNS) {
      throw file.refuse(
          "has more than 65,536 columns. Check --delimiter, or write wide data as LibSVM");
    }
  }

  public static BadInputException disagree(
      InputFile file, List<String> found, List<String> expected) {
    List<String> lacking = without(expected, found);
    List<String> extra = without(found, expected);
    String difference =
        (lacking.isEmpty() ? "" : "; it lacks " + InputExcerpt.names(lacking, 5))
            + (extra.isEmpty() ? "" : "; it adds " + InputExcerpt.names(extra, 5));
    return file.refuse(
        "does not have the columns of the first part: it has %s where that has %s%s. Give all parts the label and a header, or leave this one out of the input"
            .formatted(found.size(), expected.size(), difference));
  }

  /** Spark's name for a column whose header cell is empty. */
  public static String unnamed(int index) {
    return "_c" + index;
  }

  List<String> names() {
    return names;
  }

  boolean isOptional(String name) {
    return optional.contains(name);
  }

  /** Empty for a column of text or of a folder's name, whose type must be inferred. */
  Optional<ColumnType> declaredType(String name) {
    return declared.getOrDefault(name, Optional.empty());
  }

  ValueType valueTypeOf(String name) {
    return valueTypes.getOrDefault(name, ValueType.TEXT);
  }

  /** Whether the column is nested in a way that no feature can be made of. */
  boolean isUnusable(String name) {
    return declared.containsKey(name) && declaredType(name).isEmpty();
  }

  boolean hasHeader() {
    return hasHeader;
  }

  /** Whether the files have the column, or a {@code key=value} folder above them supplies it. */
  boolean has(String name) {
    return named.contains(name);
  }

  /** The columns that an option names, each once. */
  Set<String> resolve(String option, List<String> typed) throws BadInputException {
    Set<String> found = new LinkedHashSet<>();
    for (String column : typed) {
      found.addAll(resolve(option, column.strip()));
    }
    return found;
  }

  @Nullable String resolveOne(String option, @Nullable String typed) throws BadInputException {
    if (typed == null) {
      return null;
    }
    List<String> found = resolve(option, typed.strip());
    if (found.size() > 1) {
      throw new BadInputException(
          option
              + " takes one column, not the "
              + (RANGE.matcher(typed.strip()).matches() ? "range " : "struct ")
              + typed
              + ".");
    }
    return found.get(0);
  }

  /** A refusal that starts with the file's name. */
  BadInputException refuse(String predicate) {
    return file.refuse(predicate);
  }

  BadInputException noSuchColumn(String option, String name, String advice) {
    return refuse("has no column " + InputExcerpt.of(name) + " for " + option + ". " + advice);
  }

  /** A sentence that tells the user what there is to choose from. */
  String listing() {
    List<String> folders = without(List.copyOf(file.partitions().keySet()), names);
    return (hasHeader
            ? "Its columns are " + InputExcerpt.names(names, NAMES_SHOWN)
            : "Its columns are 1 to " + names.size())
        + (folders.isEmpty()
            ? ""
            : "; its folders add " + InputExcerpt.names(folders, NAMES_SHOWN));
  }

  private List<String> resolve(String option, String typed) throws BadInputException {
    Matcher range = RANGE.matcher(typed);
    // Without a header, a number is a position in these files and not a column's name. The two
    // differ if the files lack the model's label column.
    if (has(typed) && (hasHeader || !range.matches())) {
      return List.of(typed);
    }
    List<String> fields = names.stream().filter(name -> name.startsWith(typed + ".")).toList();
    if (!fields.isEmpty() && !declared.isEmpty()) {
      return fields;
    }
    if (range.matches()) {
      int first = Integer.parseInt(range.group(1));
      int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
      if (1 <= first && first <= last && last <= names.size()) {
        return names.subList(first - 1, last);
      }
    }
    String hint =
        names.stream()
            .filter(typed::equalsIgnoreCase)
            .findFirst()
            .map(name -> "Did you mean " + InputExcerpt.name(name) + "? ")
            .orElse(names.size() == 1 ? "Check --delimiter. " : "");
    String numbers = hasHeader && range.matches() ? ", numbered 1 to " + names.size() : "";
    throw noSuchColumn(option, typed, hint + listing() + numbers);
  }

  private static List<String> without(List<String> names, List<String> others) {
    Set<String> excluded = new HashSet<>(others);
    return names.stream().filter(name -> !excluded.contains(name)).toList();
  }
}
