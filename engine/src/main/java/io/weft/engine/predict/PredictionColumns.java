package io.weft.engine.predict;

import io.weft.api.Target;
import io.weft.core.settings.OutputFormat;
import io.weft.data.format.InputLayout;
import io.weft.data.parquet.ParquetOutput;
import io.weft.data.schema.ValueType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The columns of predictions: the ids, and then the model's. No name occurs twice. The model's keep
 * theirs, since later steps look for them.
 *
 * @param ids how many of the columns are ids
 */
public record PredictionColumns(
    OutputFormat format, List<String> names, List<ValueType> types, int ids) {
  private static final String ID_PREFIX = "input_";

  /** {@code valueNames} are those of a prediction's values. */
  public static PredictionColumns of(
      OutputFormat format, InputLayout input, Target target, List<String> valueNames) {
    // Spark and Hive take names that differ only in case for the same.
    Set<String> taken =
        format == OutputFormat.PARQUET
            ? new TreeSet<>(String.CASE_INSENSITIVE_ORDER)
            : new HashSet<>();
    List<String> scores = new ArrayList<>();
    List<ValueType> types = new ArrayList<>(input.idTypes());
    if (target.hasClasses()) {
      scores.add(unused("prediction", taken, name -> name + "_"));
      types.add(ValueType.TEXT);
    }
    for (String value : valueNames) {
      types.add(
          target == Target.CLUSTER && scores.isEmpty()
              ? ValueType.integer(Integer.SIZE)
              : ValueType.of(ValueType.Kind.DOUBLE));
      scores.add(unused(value, taken, name -> name + "_"));
    }
    // Every id that can keeps its name, before any other is given a new one.
    List<Boolean> keeps = input.ids().stream().map(taken::add).toList();
    List<String> names = new ArrayList<>();
    for (String id : input.ids()) {
      names.add(keeps.get(names.size()) ? id : unused(id, taken, name -> ID_PREFIX + name));
    }
    names.addAll(scores);
    return new PredictionColumns(format, names, types, input.ids().size());
  }

  PredictionWriter open(OutputStream out) throws IOException {
    if (format == OutputFormat.CSV) {
      return new CsvPredictions(out, this);
    }
    ParquetOutput file = new ParquetOutput(out, names, types);
    return new PredictionWriter() {
      @Override
      public void add(List<@Nullable Object> row) throws IOException {
        file.add(row);
      }

      @Override
      public long finish() throws IOException {
        file.finish();
        return 0;
      }
    };
  }

  private static String unused(String wanted, Set<String> taken, UnaryOperator<String> next) {
    String name = wanted;
    while (!taken.add(name)) {
      name = next.apply(name);
    }
    return name;
  }
}
