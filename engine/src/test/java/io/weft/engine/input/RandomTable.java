package io.weft.engine.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.core.Json;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.storage.common.type.HiveDecimal;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.DecimalColumnVector;
import org.apache.orc.storage.ql.exec.vector.DoubleColumnVector;
import org.apache.orc.storage.ql.exec.vector.ListColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.MapColumnVector;
import org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;

/**
 * Random rows with a column of every type and nulls in each, as Java objects, as ORC and as CSV.
 */
final class RandomTable {
  private static final TypeDescription SCHEMA =
      TypeDescription.fromString(
          "struct<y:int,amount:double,count:bigint,id:bigint,price:decimal(30,2),word:string,flag:boolean,"
              + "day:date,at:timestamp,tags:array<string>,items:array<bigint>,embedding:array<double>,"
              + "counts:map<string,double>,short:%s,long:%<s>"
                  .formatted(
                      "struct<type:tinyint,size:int,indices:array<int>,values:array<double>>"));

  private static final int SHORT_VECTOR = 4;
  private static final int LONG_VECTOR = 5000;

  /** Each row as a scorer takes it. */
  final List<Map<String, Object>> rows = new ArrayList<>();

  private final Random random;

  RandomTable(long seed, int count) {
    random = new Random(seed);
    for (int i = 0; i < count; i++) {
      List<Object> cells =
          List.of(
              i % 2,
              random.nextGaussian() * Math.pow(10, random.nextInt(5)),
              (long) Math.exp(random.nextDouble() * 7) - 5,
              new Random(random.nextInt(8)).nextLong(),
              BigDecimal.valueOf(random.nextInt(400) * 25L, 2),
              word(),
              random.nextBoolean(),
              LocalDate.ofEpochDay(random.nextInt(40) - 20),
              Instant.ofEpochMilli(1_700_000_000_000L + random.nextLong(40 * 86_400_000L)),
              Stream.generate(this::word).limit(1 + random.nextInt(4)).toList(),
              random
                  .longs(1 + random.nextInt(3), 0, 6)
                  .map(item -> Long.MAX_VALUE - item)
                  .boxed()
                  .toList(),
              random.doubles(3).boxed().toList(),
              Map.of(word(), random.nextDouble() * 1e4),
              vector(SHORT_VECTOR, random.nextBoolean()),
              vector(LONG_VECTOR, true));
      Map<String, Object> row = new LinkedHashMap<>();
      for (int column = 0; column < cells.size(); column++) {
        row.put(
            SCHEMA.getFieldNames().get(column),
            column > 0 && random.nextInt(8) == 0 ? null : cells.get(column));
      }
      rows.add(row);
    }
  }

  Path writeOrc(Path file) throws IOException {
    VectorizedRowBatch batch = SCHEMA.createRowBatch(rows.size());
    for (Map<String, Object> row : rows) {
      for (int column = 0; column < batch.numCols; column++) {
        String name = SCHEMA.getFieldNames().get(column);
        set(
            batch.cols[column],
            batch.size,
            batch.cols[column] instanceof StructColumnVector
                ? asSparkStoresIt(name, row.get(name))
                : row.get(name));
      }
      batch.size++;
    }
    try (Writer out =
        OrcFile.createWriter(
            new org.apache.hadoop.fs.Path(file.toUri()),
            OrcFile.writerOptions(new Configuration())
                .setSchema(SCHEMA)
                .useUTCTimestamp(true)
                .setProlepticGregorian(true))) {
      out.addRowBatch(batch);
    }
    return file;
  }

  /** Lists and maps are JSON, and so are vectors: a sparse one as a map from its indices. */
  Path writeCsv(Path file) throws IOException {
    Function<Object, String> cell =
        value ->
            value == null
                ? ""
                : value instanceof List || value instanceof Map
                    ? '"' + Json.write(value).replace("\"", "\"\"") + '"'
                    : value.toString();
    return Files.write(
        file,
        Stream.concat(
                Stream.of(String.join(",", SCHEMA.getFieldNames())),
                rows.stream()
                    .map(row -> row.values().stream().map(cell).collect(Collectors.joining(","))))
            .toList());
  }

  private String word() {
    return List.of("a", "b", "007", "7", "\u00e9t\u00e9", "x y").get(random.nextInt(6));
  }

  private Object vector(int size, boolean sparse) {
    return sparse
        ? new TreeMap<>(
            Map.of(size - 1 - random.nextInt(2), random.nextDouble() * 300, random.nextInt(2), 1.0))
        : random.doubles(size).boxed().toList();
  }

  private static List<?> asSparkStoresIt(String name, Object vector) {
    if (vector instanceof Map<?, ?> sparse) {
      return List.of(
          0,
          name.equals("short") ? SHORT_VECTOR : LONG_VECTOR,
          List.copyOf(sparse.keySet()),
          List.copyOf(sparse.values()));
    }
    return vector == null ? null : Arrays.asList(1, null, null, vector);
  }

  private static void set(ColumnVector vector, int at, Object value) {
    vector.ensureSize(at + 1, true);
    if (value == null) {
      vector.noNulls = false;
      vector.isNull[at] = true;
    } else if (vector instanceof LongColumnVector longs) {
      longs.vector[at] =
          value instanceof LocalDate day
              ? day.toEpochDay()
              : value instanceof Boolean flag ? (flag ? 1 : 0) : ((Number) value).longValue();
    } else if (vector instanceof DoubleColumnVector doubles) {
      doubles.vector[at] = (Double) value;
    } else if (vector instanceof DecimalColumnVector decimals) {
      decimals.set(at, HiveDecimal.create((BigDecimal) value));
    } else if (vector instanceof BytesColumnVector texts) {
      byte[] bytes = value.toString().getBytes(UTF_8);
      texts.setRef(at, bytes, 0, bytes.length);
    } else if (vector instanceof TimestampColumnVector times) {
      times.set(at, Timestamp.from((Instant) value));
    } else if (vector instanceof ListColumnVector lists) {
      lists.offsets[at] = lists.childCount;
      lists.lengths[at] = ((List<?>) value).size();
      ((List<?>) value).forEach(item -> set(lists.child, lists.childCount++, item));
    } else if (vector instanceof MapColumnVector maps) {
      maps.offsets[at] = maps.childCount;
      maps.lengths[at] = ((Map<?, ?>) value).size();
      ((Map<?, ?>) value)
          .forEach(
              (key, item) -> {
                set(maps.keys, maps.childCount, key);
                set(maps.values, maps.childCount++, item);
              });
    } else {
      ColumnVector[] fields = ((StructColumnVector) vector).fields;
      IntStream.range(0, fields.length)
          .forEach(field -> set(fields[field], at, ((List<?>) value).get(field)));
    }
  }
}
