package io.weft.data.columnar;

import static io.weft.data.Inputs.keys;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Target;
import io.weft.core.features.Column;
import io.weft.data.Inputs;
import io.weft.data.cache.Dataset;
import io.weft.data.plan.InputPlan;
import io.weft.data.plan.Scan;
import io.weft.data.schema.Cell;
import io.weft.data.schema.ValueType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/** One table that Spark wrote in five ways; see make_spark_fixtures.py. */
public class SparkTablesTest {
  private static final List<String> FILES =
      List.of(
          "nested.parquet",
          "nested.legacy.parquet",
          "nested.snappy.orc",
          "nested.zlib.orc",
          "nested.zstd.orc");

  @Rule public final Inputs inputs = new Inputs();

  @Before
  public void copyFiles() throws IOException {
    for (String name : FILES) {
      inputs.fixture(name);
    }
  }

  @Test
  public void everyColumnHasItsDeclaredType() throws IOException {
    for (String name : FILES) {
      InputPlan plan = plan(name, "");
      assertThat(Inputs.types(plan))
          .as(name)
          .containsExactly(
              "id:NUMBER",
              "code:CATEGORY",
              "price:NUMBER",
              "ratio:NUMBER",
              "flag:CATEGORY",
              "day:TIME",
              "at:TIME",
              "tags:CATEGORY_LIST",
              "items:CATEGORY_LIST",
              "embedding:NUMBER_LIST",
              "counts:MAP",
              "notes:CATEGORY_LIST",
              "user.age:NUMBER",
              "user.home.city:CATEGORY",
              "orders.shop:CATEGORY_LIST",
              "orders.sum:NUMBER_LIST",
              "features:VECTOR");
      assertThat(plan.schema().columns())
          .filteredOn(column -> column.size() > 0)
          .extracting(Column::size)
          .containsExactly(3, 2, 3);
      assertThat(plan.layout().leftOut()).containsExactly("nested");
      assertThat(plan.schema()).isEqualTo(plan(FILES.get(0), "").schema());
    }
  }

  @Test
  public void everyValueIsTheOneThatSparkWasGiven() throws IOException {
    Map<String, String> full =
        Map.ofEntries(
            entry("id", "9007199254740993=9007199254740992"),
            entry("code", keys("007")),
            entry("price", "12.5"),
            entry("ratio", "0.25"),
            entry("flag", keys("true")),
            entry("day", "1709164800"),
            entry("at", "1709209805=1709209805.25"),
            entry("tags", keys("a", "NA")),
            entry("items", "5 9007199254740993"),
            entry("embedding", "0=0.5 2=2"),
            entry("counts", keys("x") + "=1.5"),
            entry("notes", keys("k=v")),
            entry("user.age", "41"),
            entry("user.home.city", keys("Lyon")),
            entry("orders.shop", keys("s1", "s2")),
            entry("orders.sum", "0=2 1=3"),
            entry("features", "0=1 1=0 2=3"));
    Map<String, String> empty =
        Map.of(
            "id",
            "-1",
            "code",
            keys("NA"),
            "price",
            "123456789012345678=123456789012345680",
            "flag",
            keys("false"),
            "day",
            "-86400",
            "at",
            "-2",
            "features",
            "1=7 0=0 2=0");
    for (String name : FILES) {
      assertThat(inputs.cells(plan(name, ""))).as(name).containsExactly(full, Map.of(), empty);
    }
  }

  @Test
  public void trainingGetsTheRowsThatPredictionDoes() throws IOException {
    List<String> expected = inputs.scan(plan(FILES.get(0), ""), 0);
    assertThat(expected)
        .extracting(row -> row.substring(0, 3))
        .containsExactly("1.0", "0.0", "0.0");
    for (String name : FILES) {
      assertThat(inputs.rows(inputs.dataset(plan(name, "")), 2))
          .as(name)
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  @Test
  public void idsKeepTheirValuesAndTypes() throws IOException {
    for (String name : FILES) {
      List<List<String>> ids = new ArrayList<>();
      InputPlan plan =
          inputs.plan(Target.REGRESSION, 1, name, "label=y id=id,code,price,day,at,items");
      Scan.lane(
          plan,
          inputs.conf,
          0,
          0,
          () -> {},
          (rows, own, bad) ->
              own.forEach(
                  row ->
                      ids.add(
                          row.stream()
                              .map(id -> id == null ? "" : new String(Cell.bytesOf(id), UTF_8))
                              .toList())));
      assertThat(plan.layout().idTypes())
          .extracting(ValueType::kind)
          .containsExactly(
              ValueType.Kind.INTEGER,
              ValueType.Kind.TEXT,
              ValueType.Kind.DECIMAL,
              ValueType.Kind.DATE,
              ValueType.Kind.INSTANT,
              ValueType.Kind.TEXT);
      assertThat(ids)
          .as(name)
          .containsExactly(
              List.of(
                  "9007199254740993",
                  "007",
                  "12.50",
                  "2024-02-29",
                  "2024-02-29T12:30:05.250Z",
                  "[5, 9007199254740993]"),
              List.of("", "", "", "", "", ""),
              List.of(
                  "-1", "NA", "123456789012345678.00", "1969-12-31", "1969-12-31T23:59:58Z", ""));
    }
  }

  @Test
  public void aColumnIsReadAlikeWithoutItsNeighbours() throws IOException {
    for (String name : FILES) {
      Map<String, String> all = inputs.cells(plan(name, "")).get(0);
      for (String column : all.keySet()) {
        String others =
            all.keySet().stream()
                .filter(other -> !other.equals(column))
                .collect(Collectors.joining(","));
        assertThat(inputs.cells(plan(name, "ignore=" + others)).get(0))
            .as(name)
            .isEqualTo(Map.of(column, all.get(column)));
      }
    }
  }

  @Test
  public void anOptionMayNameAStructButNotAColumnThatIsNestedTooDeeply() throws IOException {
    for (String name : FILES) {
      assertThat(Inputs.types(plan(name, "ignore=user")))
          .hasSize(15)
          .noneMatch(type -> type.startsWith("user"));
      assertThatThrownBy(() -> plan(name, "categorical=nested"))
          .hasMessageContainingAll("column nested", "Flatten");
    }
  }

  @Test
  public void notANumberIsNoClass() throws IOException {
    for (String name : FILES) {
      InputPlan plan = inputs.plan(Target.MULTICLASS, 1, name, "label=ratio");
      assertThat(inputs.dataset(plan, new Dataset.Rules(2, false)).survey(0).labels())
          .containsOnlyKeys("0.25");
    }
  }

  @Test
  public void aFileWithoutASuffixIsKnownByItsFirstBytes() throws IOException {
    for (String name : FILES) {
      inputs.writeBytes("hive/000000_0", inputs.fixture(name));
      assertThat(inputs.cells(plan("hive", ""))).as(name).isEqualTo(inputs.cells(plan(name, "")));
    }
  }

  private InputPlan plan(String name, String options) throws IOException {
    return inputs.plan(Target.REGRESSION, 2, name, "label=y by-name " + options);
  }
}
