package io.weft.data;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes tables of whole numbers as Parquet or ORC, with groups of a chosen size. */
public final class TypedFiles {
  private TypedFiles() {}

  /** The format goes by the name's suffix. Nothing is compressed unless it is ORC. */
  public static void write(
      Inputs inputs, String name, List<String> columns, List<long[]> rows, int groupRows)
      throws IOException {
    Files.createDirectories(inputs.local(name).getParent());
    if (name.endsWith(".orc")) {
      writeOrc(inputs, name, columns, rows, groupRows);
    } else {
      writeParquet(inputs, name, columns, rows, groupRows);
    }
  }

  /** Rows of two columns: a number that counts up, and one that cannot be compressed. */
  public static List<long[]> numbered(int from, int to) {
    Random random = new Random(from);
    return IntStream.range(from, to)
        .mapToObj(i -> new long[] {i, random.nextInt(1 << 24)})
        .toList();
  }

  /** Such rows as {@link Inputs#text} spells them, if the first column is the label. */
  public static List<String> text(List<long[]> rows) {
    return rows.stream().map(row -> (float) row[0] + " 0:" + (float) row[1]).toList();
  }

  private static void writeOrc(
      Inputs inputs, String name, List<String> columns, List<long[]> rows, int groupRows)
      throws IOException {
    TypeDescription type = TypeDescription.createStruct();
    columns.forEach(column -> type.addField(column, TypeDescription.createLong()));
    inputs.conf.setInt("orc.stripe.row.count", groupRows);
    try (Writer writer =
        OrcFile.createWriter(
            inputs.path(name),
            OrcFile.writerOptions(inputs.conf).setSchema(type).compress(CompressionKind.ZLIB))) {
      for (List<long[]> stripe : Lists.partition(rows, groupRows)) {
        VectorizedRowBatch batch = type.createRowBatch(stripe.size());
        for (long[] row : stripe) {
          for (int column = 0; column < row.length; column++) {
            ((LongColumnVector) batch.cols[column]).vector[batch.size] = row[column];
          }
          batch.size++;
        }
        writer.addRowBatch(batch);
      }
    }
  }

  private static void writeParquet(
      Inputs inputs, String name, List<String> columns, List<long[]> rows, int groupRows)
      throws IOException {
    MessageType type =
        MessageTypeParser.parseMessageType(
            columns.stream()
                .map(column -> "required int64 " + column + ";")
                .collect(Collectors.joining(" ", "message m { ", " }")));
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(inputs.local(name)))
            .withConf(inputs.conf)
            .withType(type)
            .withDictionaryEncoding(false)
            .withRowGroupRowCountLimit(groupRows)
            .withPageRowCountLimit(500)
            .build()) {
      for (long[] row : rows) {
        Group group = new SimpleGroup(type);
        for (int column = 0; column < row.length; column++) {
          group.add(column, row[column]);
        }
        writer.write(group);
      }
    }
  }
}
