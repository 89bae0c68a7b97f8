package io.weft.data.format;

import io.weft.data.file.BadInputException;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.Schema;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which of a table's columns are the label, the weight, ids and features. For training the options
 * decide; for later input, the model's schema does. For one thread.
 */
final class ColumnRoles {
  private final Columns columns;
  private final LayoutInference input;
  private final List<String> ids;
  private final Set<String> features = new LinkedHashSet<>();
  private Set<String> categorical = Set.of();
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

  List<String> ids() {
    return ids;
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
    return List.copyOf(read);
  }

  Schema schema(TableSample sample) throws BadInputException {
    Schema known = input.known();
    if (known != null) {
      return new Schema(known.columns(), label, weight, known.unnamedColumns());
    }
    // A delimiter at the end of every line makes a column with no name and no values.
    String last = Columns.unnamed(columns.names().size() - 1);
    if (features.contains(last) && sample.isEmpty(last)) {
      features.remove(last);
      checkHasFeatures();
    }
    List<Schema.Column> typed =
        features.stream()
            .map(name -> new Schema.Column(name, categorical.contains(name) || sample.isText(name)))
            .toList();
    return new Schema(typed, label, weight, columns.hasHeader() ? 0 : columns.names().size());
  }

  private void assignByOptions(ReadOptions options) throws BadInputException {
    label = columns.resolveOne("--label", options.label());
    weight = columns.resolveOne("--weight", options.weight());
    categorical = columns.resolve("--categorical", options.categorical());
    features.addAll(columns.names());
    ids.forEach(features::remove);
    features.addAll(categorical);
    features.removeAll(columns.resolve("--ignore", options.ignore()));
    features.remove(label);
    features.remove(weight);
  }

  private void assignBySchema(Schema known, ReadOptions options) throws BadInputException {
    known.columns().forEach(column -> features.add(column.name()));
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
    if (input.readsLabel()) {
      label = match("--label", options.label(), label);
    }
    if (input.labelled()) {
      boolean isWanted = options.weight() != null || (weight != null && columns.has(weight));
      weight = isWanted ? match("--weight", options.weight(), weight) : null;
    }
  }

  /**
   * The column for {@code --label} or {@code --weight}: the one typed if these files have that
   * name, and otherwise the one used in training. A typed number is not used, since it counted the
   * training files' columns, which these files may order differently.
   */
  private @Nullable String match(String option, @Nullable String typed, @Nullable String trained)
      throws BadInputException {
    if (trained == null || (typed != null && columns.has(typed))) {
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
