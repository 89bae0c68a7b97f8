package io.weft.data;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.api.Target;
import io.weft.data.cache.Dataset;
import io.weft.data.plan.InputPlan;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.Rule;
import org.junit.Test;

/** The same rows in every format, however they are cut, are read alike and exactly once. */
public class FormatsAgreeTest {
  @Rule public final Inputs inputs = new Inputs();

  private static final MessageType TYPE =
      MessageTypeParser.parseMessageType(
          "message m { required int32 y; optional float a; optional double b; optional int64 c; }");

  @Test
  public void atEverySplitSize() throws IOException {
    List<Float[]> rows = randomRows(new Random(1), 0, 12);
    List<String> expected = rows.stream().map(FormatsAgreeTest::libSvm).toList();
    for (String name : List.of("a.svm", "a.csv", "a.csv.gz", "a.parquet")) {
      write(name, rows, new Random(2));
      InputPlan plan = plan(1, name, name);
      for (int size = 1; size <= 300; size++) {
        assertThat(inputs.rows(inputs.dataset(plan, Long.MAX_VALUE, size), 1))
            .as("%s at %d", name, size)
            .containsExactlyInAnyOrderElementsOf(expected);
      }
    }
  }

  @Test
  public void inAnyPartsAndLanes() throws IOException {
    for (int seed = 0; seed < 12; seed++) {
      for (String suffix : List.of(".svm", ".csv", ".parquet")) {
        Random random = new Random(seed);
        String folder = seed + suffix;
        List<String> expected = new ArrayList<>();
        for (int part = 0, parts = 1 + random.nextInt(4); part < parts; part++) {
          int count = part > 0 && random.nextInt(4) == 0 ? 0 : 1 + random.nextInt(250);
          List<Float[]> rows = randomRows(random, expected.size(), count);
          boolean zipped = random.nextInt(3) == 0 && !suffix.equals(".parquet");
          write(folder + "/" + part + suffix + (zipped ? ".gz" : ""), rows, random);
          rows.forEach(row -> expected.add(libSvm(row)));
        }
        int lanes = 1 + random.nextInt(20);
        InputPlan plan = plan(lanes, folder, suffix);
        Dataset dataset = inputs.dataset(plan, 3000, 64 << random.nextInt(8));
        dataset.hold(IntStream.range(0, lanes).filter(lane -> random.nextBoolean()).toArray());
        assertThat(inputs.rows(dataset, lanes).stream().sorted().toList())
            .as(folder)
            .isEqualTo(expected.stream().sorted().toList());
        assertThat(inputs.scan(plan, 0)).as(folder).isEqualTo(expected);
      }
    }
  }

  @Test
  public void oneRowGroupOrOneGzipGivesEvenLanesAndManyGroupsDifferByOne() throws IOException {
    List<Float[]> rows = randomRows(new Random(3), 0, 8000);
    writeParquet("one.parquet", rows, 8000, WriterVersion.PARQUET_1_0);
    writeParquet("many.parquet", rows, 110, WriterVersion.PARQUET_2_0);
    write("one.csv.gz", rows, new Random(4));
    for (String name : List.of("one.parquet", "one.csv.gz")) {
      Dataset dataset = inputs.dataset(plan(16, name, name));
      for (int lane = 0; lane < 16; lane++) {
        assertThat(Arrays.stream(dataset.survey(lane).blockRows()).sum()).as(name).isEqualTo(500);
      }
    }
    Dataset byGroup = inputs.dataset(plan(16, "many.parquet", ".parquet"));
    for (int lane = 0; lane < 16; lane++) {
      assertThat(Arrays.stream(byGroup.survey(lane).blockRows()).sum()).isIn(440, 440 + 80, 550);
    }
  }

  @Test
  public void theClientOpensFewOfManyTinyFiles() throws IOException {
    for (int part = 0; part < 800; part++) {
      inputs.write("in/" + part + ".csv", "y,x\n1,2\n");
    }
    InputPlan plan = inputs.plan(Target.REGRESSION, 8, "in", "label=y");
    // It takes the dialect from 16, the columns from 128, and the types from 16 and the last.
    assertThat(inputs.conf.opens).isLessThanOrEqualTo(16 + 128 + 17);
    assertThat(inputs.epoch(inputs.dataset(plan), 3, 0, 0)).hasSizeBetween(92, 108);
  }

  private InputPlan plan(int lanes, String name, String suffix) throws IOException {
    return inputs.plan(Target.REGRESSION, lanes, name, suffix.endsWith(".svm") ? "" : "label=y");
  }

  private static List<Float[]> randomRows(Random random, int first, int count) {
    List<Float[]> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Float[] row = {
        (float) (first + i),
        (float) random.nextGaussian(),
        random.nextFloat() * 1e9f,
        (float) random.nextInt(-3, 300)
      };
      for (int column = 1; column < row.length; column++) {
        row[column] = random.nextInt(5) == 0 ? null : row[column];
      }
      rows.add(row);
    }
    return rows;
  }

  private static String libSvm(Float[] row) {
    return row[0]
        + IntStream.range(1, row.length)
            .filter(i -> row[i] != null)
            .mapToObj(i -> " " + (i - 1) + ":" + row[i])
            .collect(Collectors.joining());
  }

  private void write(String name, List<Float[]> rows, Random random) throws IOException {
    if (name.endsWith(".parquet")) {
      writeParquet(name, rows, 5 + random.nextInt(100), WriterVersion.values()[random.nextInt(2)]);
      return;
    }
    boolean isCsv = name.contains(".csv");
    String newline = random.nextBoolean() ? "\n" : "\r\n";
    List<String> lines = new ArrayList<>(isCsv ? List.of("y,a,b,c") : List.of());
    for (Float[] row : rows) {
      lines.add(
          isCsv
              ? Arrays.stream(row)
                  .map(cell -> Objects.toString(cell, random.nextBoolean() ? "" : "NA"))
                  .map(cell -> List.of(cell, " " + cell, '"' + cell + '"').get(random.nextInt(3)))
                  .collect(Collectors.joining(","))
              : libSvm(row));
    }
    inputs.write(name, String.join(newline, lines) + (random.nextBoolean() ? newline : ""));
  }

  private void writeParquet(String name, List<Float[]> rows, int groupRows, WriterVersion version)
      throws IOException {
    Files.createDirectories(inputs.local(name).getParent());
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(inputs.local(name)))
            .withConf(inputs.conf)
            .withType(TYPE)
            .withWriterVersion(version)
            .withRowGroupRowCountLimit(groupRows)
            .withPageRowCountLimit(30)
            .build()) {
      for (Float[] row : rows) {
        Group group = new SimpleGroup(TYPE).append("y", row[0].intValue());
        Optional.ofNullable(row[1]).ifPresent(a -> group.add("a", a.floatValue()));
        Optional.ofNullable(row[2]).ifPresent(b -> group.add("b", b.doubleValue()));
        Optional.ofNullable(row[3]).ifPresent(c -> group.add("c", c.longValue()));
        writer.write(group);
      }
    }
  }
}
