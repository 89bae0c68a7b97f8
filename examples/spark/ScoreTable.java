import io.weft.engine.Scorer;
import io.weft.engine.model.Prediction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.spark.SparkFiles;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.ml.linalg.SparseVector;
import org.apache.spark.ml.linalg.Vector;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Adds a Weft model's {@code prediction} and {@code scores} to each row of a DataFrame.
 *
 * <pre>
 * javac -cp "weft.jar:$SPARK_HOME/jars/*" -d classes ScoreTable.java
 * jar cf score-table.jar -C classes .
 * spark-submit --class ScoreTable --jars weft.jar score-table.jar OUTPUT/model TABLE SCORED
 * </pre>
 */
public final class ScoreTable {
  private static final int BATCH_ROWS = 1024;

  /** An executor loads a model once, and all its tasks share it. */
  private static final Map<String, Scorer> SCORERS = new ConcurrentHashMap<>();

  private ScoreTable() {}

  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("weft score").getOrCreate();
    score(spark.read().parquet(args[1]), args[0]).write().parquet(args[2]);
    spark.stop();
  }

  /**
   * {@code model} is the folder with {@code model.json}, on any file system. Spark knows a shipped
   * folder by its name, so two models in one application need folders of different names.
   */
  public static Dataset<Row> score(Dataset<Row> table, String model) {
    table.sparkSession().sparkContext().addFile(model, true);
    String name = new org.apache.hadoop.fs.Path(model).getName();
    StructType scored =
        table
            .schema()
            .add("prediction", DataTypes.StringType)
            .add("scores", DataTypes.createArrayType(DataTypes.DoubleType, false));
    MapPartitionsFunction<Row, Row> scoreAll =
        rows -> {
          Scorer scorer = SCORERS.computeIfAbsent(name, ScoreTable::load);
          return Stream.generate(() -> nextBatch(rows))
              .takeWhile(batch -> !batch.isEmpty())
              .flatMap(batch -> withScores(batch, scorer).stream())
              .iterator();
        };
    return table.mapPartitions(scoreAll, Encoders.row(scored));
  }

  private static Scorer load(String name) {
    try {
      return Scorer.load(Path.of(SparkFiles.get(name)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<Row> nextBatch(Iterator<Row> rows) {
    List<Row> batch = new ArrayList<>();
    while (batch.size() < BATCH_ROWS && rows.hasNext()) {
      batch.add(rows.next());
    }
    return batch;
  }

  private static List<Row> withScores(List<Row> batch, Scorer scorer) {
    List<Map<String, Object>> cells = new ArrayList<>();
    for (Row row : batch) {
      cells.add(new HashMap<>());
      addCells("", row.schema(), row, cells.get(cells.size() - 1));
    }
    List<Row> scored = new ArrayList<>();
    for (Prediction prediction : scorer.score(cells)) {
      Row row = batch.get(scored.size());
      Object[] values = new Object[row.size() + 2];
      for (int i = 0; i < row.size(); i++) {
        values[i] = row.get(i);
      }
      values[row.size()] = prediction.label();
      values[row.size() + 1] = prediction.values().toArray();
      scored.add(RowFactory.create(values));
    }
    return scored;
  }

  /** A struct's field is the column {@code a.b}. A null struct has null fields. */
  private static void addCells(String prefix, StructType type, Row row, Map<String, Object> cells) {
    for (int i = 0; i < type.size(); i++) {
      String name = prefix + type.apply(i).name();
      Object value = row == null ? null : row.get(i);
      if (type.apply(i).dataType() instanceof StructType struct) {
        addCells(name + ".", struct, (Row) value, cells);
      } else if (value instanceof scala.collection.Seq) {
        cells.put(name, row.getList(i));
      } else if (value instanceof scala.collection.Map) {
        cells.put(name, row.getJavaMap(i));
      } else if (value instanceof SparseVector vector) {
        Map<Integer, Double> entries = new HashMap<>();
        for (int entry = 0; entry < vector.indices().length; entry++) {
          entries.put(vector.indices()[entry], vector.values()[entry]);
        }
        cells.put(name, entries);
      } else {
        cells.put(name, value instanceof Vector vector ? vector.toArray() : value);
      }
    }
  }
}
