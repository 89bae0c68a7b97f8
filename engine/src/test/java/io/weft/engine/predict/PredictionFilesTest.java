package io.weft.engine.predict;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.weft.api.Target;
import io.weft.core.FatalException;
import io.weft.core.settings.OutputFormat;
import io.weft.data.format.ReadOptions;
import io.weft.data.plan.InputPlan;
import io.weft.data.plan.Scan;
import io.weft.data.schema.KeyScheme;
import io.weft.data.schema.Time;
import io.weft.data.schema.ValueType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** From the ids of an input file to a file of predictions. */
public class PredictionFilesTest {
  private static final Configuration CONF = new Configuration();

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void idsOfCsvComeOutAsTheyWentIn() throws IOException {
    String ids = " a ,007\n\"b, \"\"c\"\"\",1.50\n,NA\ncaf\u00e9,\t+1 \n";
    String input =
        "x,first,second\r\n"
            + ids.lines().map(line -> "1," + line + "\r\n").collect(Collectors.joining());

    assertThat(copy(input, OutputFormat.CSV, "first", "second").text())
        .isEqualTo("first,second,prediction\n" + ids.replace("\n", ",0.5\n"));
  }

  @Test
  public void onlyWhatASpreadsheetWouldRunGetsAnApostrophe() throws IOException {
    List<String> run = List.of("=1+1", "=", "+SUM(A1)", "-2+3|cmd", "@x!A1");
    List<String> text = List.of("-5", "+44 20", "@home", "a=(b)", "'=1");

    Copy copy =
        copy(
            "x,=id\n"
                + Stream.concat(run.stream(), text.stream())
                    .map(id -> "1," + id + "\n")
                    .collect(Collectors.joining()),
            OutputFormat.CSV,
            "=id");

    assertThat(copy.text().replace(",0.5", "").lines())
        .containsExactlyElementsOf(
            Iterables.concat(
                List.of("'=id,prediction"), Lists.transform(run, id -> "'" + id), text));
    assertThat(copy.escaped()).isEqualTo(1 + run.size());
  }

  @Test
  public void noNameOccursTwice() throws IOException {
    String input = "x,prediction,input_prediction,Prediction\n1,a,b,c\n";
    String[] ids = {"prediction", "input_prediction", "Prediction"};

    assertThat(copy(input, OutputFormat.CSV, ids).names())
        .containsExactly("input_input_prediction", "input_prediction", "Prediction", "prediction");
    assertThat(copy(input, OutputFormat.PARQUET, ids).names())
        .containsExactly(
            "input_input_prediction",
            "input_prediction",
            "input_input_input_Prediction",
            "prediction");
  }

  @Test
  public void inParquetEveryTypeAndNullComesBack() throws IOException {
    List<ValueType> types =
        List.of(
            ValueType.integer(8),
            ValueType.integer(64),
            ValueType.decimal(20, 2),
            ValueType.TEXT,
            ValueType.of(ValueType.Kind.BINARY),
            ValueType.of(ValueType.Kind.FLOAT),
            ValueType.of(ValueType.Kind.BOOLEAN),
            ValueType.of(ValueType.Kind.DATE),
            ValueType.of(ValueType.Kind.INSTANT),
            ValueType.of(ValueType.Kind.LOCAL_TIME));
    List<String> names = IntStream.range(0, types.size()).mapToObj(i -> "c" + i).toList();
    List<List<Object>> rows =
        List.of(
            List.of(
                -128L,
                Long.MAX_VALUE,
                new BigDecimal("-123456789012345678.90"),
                "",
                "=1",
                0.1f,
                true,
                Time.ofDay(-1),
                new Time(Time.Form.INSTANT, -5, 250_000),
                new Time(Time.Form.LOCAL, 5, 0)),
            Collections.nCopies(types.size(), null));
    Path file = folder.getRoot().toPath().resolve("rows.parquet");
    try (OutputStream out = Files.newOutputStream(file)) {
      PredictionWriter writer =
          new PredictionColumns(OutputFormat.PARQUET, names, types, types.size()).open(out);
      for (List<Object> row : rows) {
        writer.add(row);
      }
      assertThatThrownBy(() -> writer.add(List.of(128L)))
          .isInstanceOf(FatalException.class)
          .hasMessageContaining("Column c0 has the value");
      assertThat(writer.finish()).isZero();
    }

    InputPlan plan = plan(file, List.of("c1"), names);
    List<List<Object>> read = new ArrayList<>();
    Scan.lane(plan, CONF, 0, 0, () -> {}, (features, ids, bad) -> read.addAll(ids));

    assertThat(plan.layout().idTypes()).isEqualTo(types);
    assertThat(read).isEqualTo(rows);
  }

  private record Copy(List<String> names, String text, long escaped) {}

  /** Gives every row the prediction 0.5. The text is in Latin-1, which is not UTF-8. */
  private Copy copy(String csv, OutputFormat format, String... ids) throws IOException {
    InputPlan plan =
        plan(
            Files.writeString(folder.newFolder().toPath().resolve("rows.csv"), csv, ISO_8859_1),
            List.of(),
            List.of(ids));
    PredictionColumns columns =
        PredictionColumns.of(format, plan.layout(), Target.REGRESSION, List.of("prediction"));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    PredictionWriter writer = columns.open(out);
    Scan.lane(
        plan,
        CONF,
        0,
        0,
        () -> {},
        (rows, cells, bad) -> {
          for (List<Object> row : cells) {
            writer.add(Stream.concat(row.stream(), Stream.of(0.5)).toList());
          }
        });
    long escaped = writer.finish();
    return new Copy(columns.names(), out.toString(ISO_8859_1), escaped);
  }

  private static InputPlan plan(Path file, List<String> categorical, List<String> ids)
      throws IOException {
    ReadOptions options =
        new ReadOptions(
            Target.REGRESSION,
            null,
            null,
            true,
            null,
            null,
            categorical,
            List.of(),
            ids,
            ReadOptions.Typing.by(KeyScheme.NAME));
    return InputPlan.list(
        CONF, List.of(new org.apache.hadoop.fs.Path(file.toUri())), 1, options, null, false);
  }
}
