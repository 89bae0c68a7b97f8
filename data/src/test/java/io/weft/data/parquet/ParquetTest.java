package io.weft.data.parquet;

import static io.weft.data.Inputs.category;
import static io.weft.data.Inputs.keys;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Target;
import io.weft.core.features.LaneProfile.ClassCount;
import io.weft.data.Inputs;
import io.weft.data.cache.Dataset;
import io.weft.data.cache.LaneSurvey;
import io.weft.data.file.BadInputException;
import io.weft.data.plan.InputPlan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;

/** Parquet that pyarrow wrote; see make_fixtures.py. */
public class ParquetTest {
  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void everyCodecGivesTheSameRows() throws IOException {
    List<String> expected =
        IntStream.range(0, 40)
            .mapToObj(
                i ->
                    (float) (i % 2)
                        + (i % 5 == 0 ? "" : " 0:" + i / 4f)
                        + List.of(category(1, "Oslo"), category(1, "São Paulo"), "").get(i % 3))
            .toList();
    for (String codec : List.of("snappy", "gzip", "zstd", "lz4")) {
      String name = "rows." + codec + ".parquet";
      inputs.fixture(name);
      InputPlan plan = plan(name, "label=y");
      assertThat(inputs.scan(plan, 0)).as(codec).isEqualTo(expected);
      assertThat(inputs.rows(inputs.dataset(plan), 3))
          .containsExactlyInAnyOrderElementsOf(expected);
    }
    inputs.fixture("rows.brotli.parquet");
    assertThatThrownBy(() -> plan("rows.brotli.parquet", "label=y"))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("BROTLI", "snappy");
  }

  @Test
  public void everyTypeIsWhatCsvWouldHold() throws IOException {
    inputs.fixture("types.parquet");
    inputs.write(
        "types.csv",
        "y,flag,small,unsigned,half,single,whole,price,day,time,moment\n"
            + "1,True,7,18446744073709551615,1.5,0.1,7.0,-12.50,2024-02-29,12:30:05,2024-02-29T12:30:05Z\n"
            + "0,,,,,,,,,,\n");
    for (String options :
        List.of(
            "label=y", "label=y categorical=2-11", "label=y by-name", "label=y first-release")) {
      InputPlan parquet = plan("types.parquet", options + " ignore=tags");
      InputPlan csv = plan("types.csv", options);
      assertThat(Inputs.types(parquet)).isEqualTo(Inputs.types(csv));
      assertThat(inputs.scan(parquet, 0)).isEqualTo(inputs.scan(csv, 0));
      assertThat(inputs.scan(inputs.planAs(csv.schema(), true, 1, "types.parquet", ""), 0))
          .isEqualTo(inputs.scan(csv, 0));
    }
    inputs.fixture("spark.parquet");
    assertThat(inputs.scan(plan("spark.parquet", "label=y"), 0))
        .containsExactly("1.0" + category(0, "2024-02-29T12:30:05Z"), "0.0");
  }

  @Test
  public void declaredStringsAreCategoriesAsWrittenAndOnlyNullIsMissing() throws IOException {
    inputs.fixture("strings.parquet");
    InputPlan plan = inputs.plan(Target.BINARY, 1, "strings.parquet", "label=y weight=w by-name");
    assertThat(Inputs.types(plan))
        .containsExactly("shop:CATEGORY", "region:CATEGORY", "day:NUMBER");
    assertThat(inputs.cells(plan))
        .containsExactly(
            Map.of("shop", keys("007"), "region", keys("NA"), "day", "20240101"),
            Map.of("shop", keys("7"), "day", "20240102"),
            Map.of("shop", keys("7.0"), "region", keys("EU"), "day", "20240103"));
    LaneSurvey survey = inputs.dataset(plan).survey(0);
    assertThat(survey.weight()).isEqualTo(30);
    assertThat(survey.labels())
        .isEqualTo(Map.of("0", new ClassCount(1, 10), "1", new ClassCount(2, 20)));
  }

  @Test
  public void theFirstReleaseInfersTypesFromTheTextOfTheValues() throws IOException {
    inputs.fixture("strings.parquet");
    assertThat(inputs.scan(plan("strings.parquet", "label=y ignore=w first-release"), 0))
        .containsExactly(
            "1.0 0:7.0 2:2.02401E7",
            "0.0 0:7.0 2:2.0240102E7",
            "1.0 0:7.0" + category(1, "EU") + " 2:2.0240104E7");
  }

  @Test
  public void refusalsNameTheColumnOrTheRow() throws IOException {
    inputs.writeBytes("000000_0", inputs.fixture("types.parquet"));
    assertThatThrownBy(() -> inputs.scan(plan("types.parquet", "label=tags"), 0))
        .hasMessageContainingAll("row 1", "\"[1, 2]\" in column tags is not a finite number");
    assertThatThrownBy(() -> inputs.scan(plan("types.parquet", "label=small ignore=tags"), 0))
        .hasMessageContaining("types.parquet row 2: the label \"\" in column small is missing");
    assertThatThrownBy(() -> plan("000000_0", "")).hasMessageContaining("--format parquet");
    inputs.writeBytes("in/a.parquet", inputs.fixture("rows.snappy.parquet"));
    inputs.writeBytes("in/b.parquet", inputs.fixture("types.parquet"));
    assertThatThrownBy(() -> plan("in", "label=y"))
        .hasMessageContaining("b.parquet does not have the columns");
  }

  @Test
  public void aCutOrDamagedFileIsRefusedByName() throws IOException {
    byte[] whole = inputs.fixture("rows.snappy.parquet");
    List<byte[]> broken = new ArrayList<>();
    for (int length = 1; length < whole.length; length += 97) {
      broken.add(Arrays.copyOf(whole, length));
    }
    byte[] flipped = whole.clone();
    flipped[new String(whole, ISO_8859_1).indexOf("Oslo")] ^= 1;
    broken.add(flipped);
    for (byte[] bytes : broken) {
      inputs.writeBytes("a.parquet", bytes);
      assertThatThrownBy(() -> inputs.scan(plan("a.parquet", "label=y"), 99))
          .isInstanceOf(BadInputException.class)
          .hasMessageContaining("a.parquet is cut short, corrupt");
    }
  }

  @Test
  public void aFailingFileSystemIsAnOrdinaryFaultThatARetryCures() throws IOException {
    inputs.fixture("rows.zstd.parquet");
    for (int bytes : new int[] {0, 9, 1300}) {
      Dataset dataset = inputs.dataset(plan("rows.zstd.parquet", "label=y"));
      inputs.conf.failAfterBytes = inputs.conf.bytesRead + bytes;
      assertThatThrownBy(() -> dataset.survey(0))
          .isExactlyInstanceOf(IOException.class)
          .hasMessage("the disk is away");
      inputs.conf.failAfterBytes = Long.MAX_VALUE;
      assertThat(inputs.rows(dataset, 3)).hasSize(40);
    }
  }

  private InputPlan plan(String name, String options) throws IOException {
    return inputs.plan(Target.REGRESSION, 3, name, options);
  }
}
