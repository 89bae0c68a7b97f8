package io.weft.data.format;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import io.weft.api.ColumnType;
import io.weft.core.features.Column;
import io.weft.data.file.BadInputException;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.KeyScheme;
import io.weft.data.schema.Schema;
import io.weft.data.schema.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which of a table's columns are the label, the weight, ids and features. For training the options
 * decide; for later input, the model's schema does. For one thread.
 */
final class ColumnRoles {
  /** The columns that pandas, Dask, Spark, Hudi and Delta add to a table for their own use. */
  private static final Pattern BOOKKEEPING =
      Pattern.compile(
          "__index_level_\\d+__|__null_dask_index__|_corrupt_record|_rescued_data|_metadata\\..*"
              + "|_hoodie_.*|_change_type|_commit_version|_commit_timestamp");

  /** The names under which pandas' and R's row numbers come back from CSV. */
  private static final Pattern ROW_NUMBERS = Pattern.compile("_c0|Unnamed: 0(\\.\\d+)?");

  private final Columns columns;
  private final LayoutInference input;
  private final List<String> ids;
  private final Set<String> features = new LinkedHashSet<>();
  private Set<String> categorical = Set.of();
  private Set<String> numeric = Set.of();
  private final List<String> leftOut = new ArrayList<>();
  private final List<String> ambiguousDates = new ArrayList<>();
  private List<String> moreLabels = List.of();
  private @Nullable String group;
  private @Nullable String label;
  private @Nullable String weight;

  ColumnRoles(Columns columns, LayoutInference input) throws BadInputException {
    this.columns = columns;
    this.input = input;
    ids = List.copyOf(columns.resolve("--id", input.options().ids()));
    if (input.known() == null) {
      assignByOptions(input.options());
    } else {
      assignBySchema(input.known(), input.options());
    }
  }

  List<String> numeric() {
    return List.copyOf(numeric);
  }

  /** The columns that were left out although no option says so. Call it after {@link #schema}. */
  List<String> leftOut() {
    return List.copyOf(leftOut);
  }

  /**
   * The features that are categories, although they look like dates. Call it after {@link #schema}.
   */
  List<String> ambiguousDates() {
    return List.copyOf(ambiguousDates);
  }

  static boolean mayBeRowNumbers(String name) {
    return ROW_NUMBERS.matcher(name).matches();
  }

  List<String> ids() {
    return ids;
  }

  List<ValueType> idTypes() {
    return ids.stream().map(columns::valueTypeOf).toList();
  }

  /** Every column that has a role, once. Refuses roles that are missing or that clash. */
  List<String> columnsRead() throws BadInputException {
    if (input.readsLabel() && label == null) {
      throw columns.refuse("is a table, so name its label with --label. " + columns.listing());
    }
    checkHasFeatures();
    Set<String> read = new LinkedHashSet<>(features);
    for (String name :
        Arrays.asList(input.readsLabel() ? label : null, input.labelled() ? weight : null)) {
      if (name != null && !read.add(name)) {
        throw columns.refuse(
            "would give two roles to column %s. Check --label and --weight"
                .formatted(InputExcerpt.name(name)));
      }
    }
    read.addAll(ids);
    for (String name : read) {
      if (columns.isUnusable(name)) {
        throw columns.refuse(
            "has column %s as a map of lists or structs, or as a union. Flatten it into columns"
                .formatted(InputExcerpt.name(name)));
      }
    }
    return List.copyOf(read);
  }

  Schema schema(TableSample sample) throws BadInputException {
    Schema known = input.known();
    if (known != null) {
      List<String> missing = input.options().typing().missing();
      return new Schema(
          known.columns(),
          label,
          moreLabels,
          weight,
          group,
          known.unnamedColumns(),
          known.hashing(),
          missing == null ? known.missing() : missing,
          known.firstRelease());
    }
    // A delimiter at the end of every line makes a column with no name and no values.
    String last = Columns.unnamed(columns.names().size() - 1);
    if (features.contains(last) && sample.of(last).isEmpty()) {
      features.remove(last);
    }
    ReadOptions.Typing typing = input.options().typing();
    if (!typing.firstRelease()) {
      // Spark names all the columns of a file without a header _c0, _c1 and so on.
      leaveOut(
          name ->
              mayBeRowNumbers(name)
                  && !columns.has(Columns.unnamed(1))
                  && sample.of(name).looksLikeRowNumbers());
    }
    checkHasFeatures();
    features.stream()
        .filter(name -> !categorical.contains(name) && sample.of(name).hasAmbiguousDates())
        .forEach(ambiguousDates::add);
    List<Column> typed =
        features.stream().map(name -> type(name, sample.of(name), typing)).toList();
    return new Schema(
        typed,
        label,
        moreLabels,
        weight,
        group,
        columns.hasHeader() ? 0 : columns.names().size(),
        typing.hashing(),
        typing.missing(),
        typing.firstRelease());
  }

  private Column type(String name, ColumnSample sample, ReadOptions.Typing typing) {
    Optional<ColumnType> declared =
        typing.firstRelease() ? Optional.empty() : columns.declaredType(name);
    // A model with keys by place is promised that whatever is no number is a category of its text.
    boolean byPlace = typing.hashing() == KeyScheme.PLACE;
    ColumnType found =
        declared.orElseGet(() -> byPlace ? sample.numberOrCategory() : sample.type());
    boolean isScalar = new Column(name, found).isScalar();
    ColumnType type = found;
    if (categorical.contains(name)
        || (byPlace && found == ColumnType.TIME && !numeric.contains(name))) {
      type = isScalar ? ColumnType.CATEGORY : ColumnType.CATEGORY_LIST;
    } else if (numeric.contains(name)
        && (found == ColumnType.CATEGORY || found == ColumnType.CATEGORY_LIST)) {
      type = isScalar ? ColumnType.NUMBER : ColumnType.NUMBER_LIST;
    }
    int size =
        type == ColumnType.NUMBER_LIST || type == ColumnType.VECTOR
            ? sample.fields(typing.denseVectors())
            : 0;
    boolean verbatim =
        !isScalar || (declared.equals(Optional.of(ColumnType.CATEGORY)) && !sample.hasOnlyFlags());
    Column.Values values =
        typing.firstRelease() || numeric.contains(name) ? Column.Values.USUAL : sample.values(type);
    return new Column(name, type, size, verbatim, columns.isOptional(name), values);
  }

  private void leaveOut(Predicate<String> isNoFeature) {
    features.stream()
        .filter(name -> !categorical.contains(name) && !numeric.contains(name))
        .filter(isNoFeature)
        .forEach(leftOut::add);
    leftOut.forEach(features::remove);
  }

  private void assignByOptions(ReadOptions options) throws BadInputException {
    String typed = options.label();
    if (typed != null && typed.contains(",") && !columns.has(typed.strip())) {
      List<String> labels =
          List.copyOf(columns.resolve("--label", Splitter.on(',').splitToList(typed)));
      label = labels.get(0);
      moreLabels = labels.subList(1, labels.size());
    } else {
      label = columns.resolveOne("--label", typed);
    }
    group = columns.resolveOne("--group", options.typing().group());
    weight = columns.resolveOne("--weight", options.weight());
    categorical = columns.resolve("--categorical", options.categorical());
    numeric = columns.resolve("--numeric", options.typing().numeric());
    List<String> both = List.copyOf(Sets.intersection(numeric, categorical));
    if (!both.isEmpty()) {
      throw columns.refuse(
          "would have %s both in --numeric and in --categorical. Keep one"
              .formatted(InputExcerpt.names(both, 5)));
    }
    features.addAll(columns.names());

    ids.forEach(features::remove);
    features.addAll(categorical);
    features.addAll(numeric);
    features.removeAll(columns.resolve("--ignore", options.ignore()));
    features.remove(label);
    features.remove(weight);
    moreLabels.forEach(features::remove);
    leaveOut(
        name ->
            columns.isUnusable(name)
                || (!options.typing().firstRelease() && BOOKKEEPING.matcher(name).matches()));
  }

  private void assignBySchema(Schema known, ReadOptions options) throws BadInputException {
    known.columns().stream()
        .filter(column -> !column.optional() || columns.has(column.name()))
        .forEach(column -> features.add(column.name()));
    List<String> lacking = features.stream().filter(name -> !columns.has(name)).toList();
    if (!lacking.isEmpty()) {
      String advice =
          known.unnamedColumns() > 0
              ? "The training files had no header: give CSV like them, and --no-header"
              : columns.hasHeader()
                  ? "Add them, empty if they are missing"
                  : "The training files had a header: give one, and leave out --no-header";
      throw columns.refuse(
          "lacks columns that the model was trained on: %s. %s. %s"
              .formatted(InputExcerpt.names(lacking, 10), columns.listing(), advice));
    }
    label = known.label();
    weight = known.weight();
    moreLabels = known.moreLabels();
    boolean hasGroup =
        options.typing().group() != null || (known.group() != null && columns.has(known.group()));
    group = hasGroup ? match("--group", options.typing().group(), known.group()) : null;
    for (String name : input.readsLabel() ? moreLabels : List.<String>of()) {
      match("--label", null, name);
    }
    if (input.readsLabel()) {
      label = match("--label", options.label(), label);
    }
    if (input.labelled()) {
      boolean isWanted = options.weight() != null || (weight != null && columns.has(weight));
      weight = isWanted ? match("--weight", options.weight(), weight) : null;
    }
  }

  /**
   * The column for {@code --label}, {@code --weight} or {@code --group}: the one typed, or else the
   * one used in training. A typed number or list stands for the latter, since it counted the
   * training files' columns, which these files may order differently.
   */
  private @Nullable String match(String option, @Nullable String typed, @Nullable String trained)
      throws BadInputException {
    if (trained == null
        || (typed != null && (columns.has(typed) || !typed.matches("\\s*\\d+\\s*|.*,.*")))) {
      return columns.resolveOne(option, typed);
    }
    if (!columns.has(trained)) {
      throw columns.noSuchColumn(option, trained, columns.listing());
    }
    return trained;
  }

  private void checkHasFeatures() throws BadInputException {
    if (features.isEmpty()) {
      throw columns.refuse(
          "has no column left as a feature. Check --ignore and --delimiter. " + columns.listing());
    }
  }
}
