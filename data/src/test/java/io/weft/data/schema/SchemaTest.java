package io.weft.data.schema;

import static io.weft.data.Inputs.category;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import com.google.gson.Gson;
import io.weft.api.ColumnType;
import io.weft.api.Target;
import io.weft.core.features.Column;
import io.weft.data.Inputs;
import io.weft.data.file.BadInputException;
import io.weft.data.plan.InputPlan;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;
import org.junit.Rule;
import org.junit.Test;

/** The roles of columns: inferred for training, and matched later. */
public class SchemaTest {
  @Rule public final Inputs inputs = new Inputs();

  private static final Schema KNOWN =
      table(
          List.of(new Column("x", ColumnType.NUMBER), new Column("zip", ColumnType.CATEGORY)),
          null);

  @Test
  public void optionsTakeNamesNumbersAndRanges() throws IOException {
    inputs.write("a.csv", ",a,b,x,zip,w,y\n7,1,1,0.5,0150,2,3\n");
    InputPlan plan = plan("a.csv", "label=7 weight=w categorical=zip ignore=2-3 id=1");
    assertThat(plan.schema()).isEqualTo(table(KNOWN.columns(), "w"));
    assertThat(plan.idNames()).containsExactly("_c0");
    assertThat(plan.schema().describe())
        .isEqualTo("Label: y. Weight: w. Features: 1 numeric (x); 1 categorical (zip).");
    assertThat(inputs.rows(inputs.dataset(plan), 2))
        .containsExactly("3.0:2.0 0:0.5" + category(1, "0150"));
    assertRefused(() -> plan("a.csv", ""), "--label", "a, b, x, zip, w, y");
    assertRefused(() -> plan("a.csv", "label=Y"), "Did you mean y?");
    assertRefused(() -> plan("a.csv", "label=8"), "numbered 1 to 7");
    assertRefused(() -> plan("a.csv", "label=2-3"), "takes one column");
    assertRefused(() -> plan("a.csv", "label=y weight=y"), "two roles");
    assertRefused(() -> plan("a.csv", "label=y ignore=1-6"), "no column left");
  }

  @Test
  public void aTargetWithoutALabelLeavesOneOut() throws IOException {
    inputs.write("a.csv", "x,y\n1,cat\n");
    inputs.write("a", "cat 0:1\n");
    assertThat(inputs.scan(inputs.plan(Target.CLUSTER, 1, "a.csv", "label=y"), 0))
        .containsExactly("0.0 0:1.0");
    assertThat(inputs.scan(inputs.plan(Target.CLUSTER, 1, "a", ""), 0))
        .containsExactly("0.0 0:1.0");
  }

  @Test
  public void aColumnThatIsEmptyAtTheTopIsSampledFurtherIn() throws IOException {
    inputs.write("a.csv", "y,x\n" + "1,\n".repeat(5000) + "1,a\n".repeat(5000));
    assertThat(plan("a.csv", "label=y").schema().columns())
        .containsExactly(new Column("x", ColumnType.CATEGORY));
  }

  @Test
  public void aWrongFormatNamesTheOption() throws IOException {
    inputs.write("in/adult.data", "39, State-gov, <=50K\n");
    assertRefused(() -> plan("in", ""), "looks like CSV", "--format csv");
    assertRefused(() -> plan("in", "label=3"), "because of its name", "--format csv");
    inputs.write("in/b.csv", "40, Private, >50K\n");
    assertRefused(() -> plan("in", ""), "mixes formats", "--format");
    assertThat(inputs.scan(plan("in", "format=CSV no-header label=1"), 0)).hasSize(2);
    assertRefused(() -> inputs.planAs(Schema.LIBSVM, true, 1, "in/b.csv", ""), "input is LibSVM");
    assertRefused(() -> inputs.planAs(KNOWN, true, 1, "in/adult.data", ""), "input is a table");
  }

  @Test
  public void laterInputIsMatchedByName() throws IOException {
    inputs.write("a.csv", "zip,key,x\n7.0,\" k,1\",2\n,,\n");
    assertThat(inputs.scan(inputs.planAs(KNOWN, false, 2, "a.csv", "id=key,x"), 0))
        .containsExactly("[ k,1, 2] 0.0 0:2.0" + category(1, "7"), "[, ] 0.0");
    assertRefused(() -> inputs.planAs(KNOWN, true, 1, "a.csv", ""), "no column \"y\"");
    inputs.write("b.csv", "y,x\n1,2\n");
    assertRefused(() -> inputs.planAs(KNOWN, true, 1, "b.csv", ""), "trained on: zip");
    inputs.write("c.csv", "y,zip,x\n5,,2\n");
    assertThat(inputs.scan(inputs.planAs(KNOWN, true, 1, "c.csv", "label=3"), 0))
        .containsExactly("5.0 0:2.0");
  }

  @Test
  public void rowsWithoutAHeaderMayComeWithOrWithoutTheLabel() throws IOException {
    inputs.write("a.csv", "5,1,6\n");
    Schema known = plan("a.csv", "no-header label=2").schema();
    for (String row : List.of("5,junk,6\n", "5,6\n")) {
      inputs.write("b.csv", row);
      assertThat(inputs.scan(inputs.planAs(known, false, 1, "b.csv", "no-header"), 0))
          .containsExactly("0.0 0:5.0 1:6.0");
    }
    assertRefused(
        () -> inputs.planAs(known, true, 1, "b.csv", "no-header"), "training files had 3");
    assertRefused(() -> inputs.planAs(known, false, 1, "b.csv", ""), "--no-header");
  }

  @Test
  public void partitionFoldersAreColumnsOnlyWhenNamed() throws IOException {
    inputs.write("in/y=1/zip=S%C3%A3o%2F+%/a.csv", "x\n2\n");
    inputs.write("in/y=2/zip=__HIVE_DEFAULT_PARTITION__/a.csv", "x\n3\n");
    assertThat(inputs.scan(plan("in", "label=y"), 0)).containsExactly("1.0 0:2.0", "2.0 0:3.0");
    assertThat(plan("in", "label=y").unusedFolders()).containsExactly("zip");
    assertThat(plan("in", "label=y categorical=zip").unusedFolders()).isEmpty();
    assertThat(plan("in", "label=y categorical=zip").schema()).isEqualTo(KNOWN);
    assertThat(inputs.scan(inputs.planAs(KNOWN, true, 2, "in", ""), 0))
        .containsExactly("1.0 0:2.0" + category(1, "São/+%"), "2.0 0:3.0");
    inputs.write("in/z.csv", "x\n3\n");
    assertRefused(() -> plan("in", "label=y"), "z.csv is in no folder named y=");
  }

  @Test
  public void aScorersRowFollowsTheRulesForFiles() {
    Rows rows = new Rows();
    ColumnParser parser = new ColumnParser(KNOWN, null);
    parser.addRow(Map.of("x", " 0.5", "zip", 7, "other", "a"), rows);
    parser.addRow(Map.of("x", 0.5, "zip", 7.0), rows);
    assertThatThrownBy(() -> parser.addRow(Map.of("x", 1), rows))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("zip");
    assertThatThrownBy(() -> parser.addRow(Map.of("x", "1,5", "zip", 1), rows))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("\"1,5\" in column x");
    parser.addRow(Map.of("x", Double.NaN, "zip", "True"), rows);
    Map<String, Object> empty = new HashMap<>(Map.of("x", "NA"));
    empty.put("zip", null);
    parser.addRow(empty, rows);
    String seven = "0.0 0:0.5" + category(1, "7");
    assertThat(Inputs.text(rows, KNOWN))
        .containsExactly(seven, seven, "0.0" + category(1, "true"), "0.0");
    assertThat(rows.column(1)).isEqualTo(1);
    assertThat(KeyScheme.PLACE.ofCategory(3, "é"))
        .isEqualTo(Hashing.murmur3_128(3).hashString("é", UTF_8).asLong());
  }

  @Test
  public void aSchemaWorksWithoutHadoop() throws Exception {
    URL[] path =
        Stream.of(
                Schema.class,
                Column.class,
                ColumnType.class,
                Gson.class,
                Hashing.class,
                ch.randelshofer.fastdoubleparser.JavaFloatParser.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    try (URLClassLoader loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
      Class<?> type = loader.loadClass(Schema.class.getName());
      Object gson = loader.loadClass(Gson.class.getName()).getConstructor().newInstance();
      Object schema =
          gson.getClass()
              .getMethod("fromJson", String.class, Class.class)
              .invoke(gson, new Gson().toJson(KNOWN), type);
      Class<?> parser = loader.loadClass(ColumnParser.class.getName());
      Class<?> rows = loader.loadClass(Rows.class.getName());
      parser
          .getMethod("addRow", Map.class, rows)
          .invoke(
              parser.getConstructors()[0].newInstance(schema, null),
              Map.of("x", "-1e3", "zip", 2.5),
              rows.getConstructor().newInstance());
      assertThat(type.getMethod("describe").invoke(schema)).asString().contains("1 numeric");
    }
  }

  @Test
  public void aWideTableHasAShortDescription() {
    List<Column> columns =
        IntStream.range(0, 784).mapToObj(i -> new Column("pixel" + i, ColumnType.NUMBER)).toList();
    assertThat(table(columns, null).describe())
        .contains("784 numeric", "pixel783")
        .hasSizeLessThan(120);
  }

  private static Schema table(List<Column> columns, @Nullable String weight) {
    return new Schema(columns, "y", List.of(), weight, null, 0, KeyScheme.PLACE, null, false);
  }

  private InputPlan plan(String name, String options) throws IOException {
    return inputs.plan(Target.REGRESSION, 2, name, options);
  }

  private static void assertRefused(ThrowingCallable call, String... words) {
    assertThatThrownBy(call).isInstanceOf(BadInputException.class).hasMessageContainingAll(words);
  }
}
