package io.weft.data.format;

import io.weft.data.csv.PreambleDetector;
import io.weft.data.file.BadInputException;
import io.weft.data.schema.InputExcerpt;
import io.weft.data.schema.Schema;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which of a table's columns are the label, the weight, ids and features. For one thread. */
final class ColumnRoles {
  private final Columns columns;
  private final InputLayout shape;
  private final ReadOptions reading;
  private final List<String> ids;
  private final Set<String> features = new LinkedHashSet<>();
  private Set<String> categorical = Set.of();
  private @Nullable String label;
  private @Nullable String weight;

  ColumnRoles(Columns columns, InputLayout shape, ReadOptions reading) throws BadInputException {
    this.columns = columns;
    this.shape = shape;
    this.reading = reading;
    ids = List.copyOf(columns.resolve("--id", reading.ids()));
  }

  List<String> ids() {
    return ids;
  }

  /** Gives out the roles by the options, and returns the columns that will be read. */
  List<String> choose() throws BadInputException {
    label = columns.resolveOne("--label", reading.label());
    weight = columns.resolveOne("--weight", reading.weight());
    categorical = columns.resolve("--categorical", reading.categorical());
    features.addAll(shape.fileColumns());
    ids.forEach(features::remove);
    features.addAll(categorical);
    features.removeAll(columns.resolve("--ignore", reading.ignore()));
    features.remove(label);
    features.remove(weight);
    return checked();
  }

  /** Gives out the roles by a model's schema, and returns the columns that will be read. */
  List<String> match(Schema known) throws BadInputException {
    known.columns().forEach(column -> features.add(column.name()));
    List<String> lacking = features.stream().filter(name -> !columns.has(name)).toList();
    if (!lacking.isEmpty()) {
      throw columns.refuse(
          "lacks columns that the model was trained on: "
              + InputExcerpt.names(lacking, 10)
              + ". "
              + columns.listing()
              + (known.unnamedColumns() > 0
                  ? ". The training files had no header: give CSV like them, and --no-header"
                  : shape.dialect().header()
                      ? ". Add them, empty if they are missing"
                      : ". The training files had a header: give one, and leave out --no-header"));
    }
    label = known.label();
    weight = known.weight();
    if (shape.readsLabel()) {
      label = matchOne("--label", reading.label(), label);
    }
    if (shape.labelled()) {
      boolean isWanted = reading.weight() != null || (weight != null && columns.has(weight));
      weight = isWanted ? matchOne("--weight", reading.weight(), weight) : null;
    }
    return checked();
  }

  Schema schema(TableSample sample) throws BadInputException {
    List<String> names = shape.fileColumns();
    // A delimiter at the end of every line makes a column with no name and no values.
    String last = PreambleDetector.unnamed(names.size() - 1);
    if (features.contains(last) && sample.isEmpty(last)) {
      features.remove(last);
      checked();
    }
    return new Schema(
        features.stream()
            .map(name -> new Schema.Column(name, categorical.contains(name) || sample.isText(name)))
            .toList(),
        label,
        weight,
        shape.dialect().header() ? 0 : names.size());
  }

  Schema schema(Schema known) {
    return new Schema(known.columns(), label, weight, known.unnamedColumns());
  }

  /** A number in an option counted the training files' columns, so the model's name beats it. */
  private @Nullable String matchOne(String option, @Nullable String typed, @Nullable String trained)
      throws BadInputException {
    if (trained == null || (typed != null && columns.has(typed))) {
      return columns.resolveOne(option, typed);
    }
    if (!columns.has(trained)) {
      throw columns.refuse(
          "has no column "
              + InputExcerpt.of(trained)
              + " for "
              + option
              + ". "
              + columns.listing());
    }
    return trained;
  }

  private List<String> checked() throws BadInputException {
    if (shape.readsLabel() && label == null) {
      throw columns.refuse("is a table, so name its label with --label. " + columns.listing());
    }
    if (features.isEmpty()) {
      throw columns.refuse(
          "has no column left as a feature. Check --ignore and --delimiter. " + columns.listing());
    }
    Set<String> read = new LinkedHashSet<>(features);
    for (String name :
        Arrays.asList(shape.readsLabel() ? label : null, shape.labelled() ? weight : null)) {
      if (name != null && !read.add(name)) {
        throw columns.refuse(
            "would give two roles to column "
                + InputExcerpt.name(name)
                + ". Check --label and --weight");
      }
    }
    read.addAll(ids);
    return List.copyOf(read);
  }
}
