package io.weft.data.schema;

import static io.weft.data.Inputs.category;
import static io.weft.data.Inputs.keys;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Target;
import io.weft.data.Inputs;
import io.weft.data.plan.InputPlan;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;

/** The types that columns of text are given, and the values that their cells then have. */
public class TextTypesTest {
  private static final String MIXED =
      "y,at,tags,vector,counts,hive\n"
          + "1,2024-02-29 12:30:05,\"['a', 'NA', 'a']\",\"[0.5, 2]\",\"{'x': 1.5}\",p\002q\n"
          + "0,2024-02-29T13:30:05+01:00,[],,{},r\n"
          + "0,NA,,\"[null, 1.0]\",,\\N\n";

  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void timesListsAndMapsAreRecognized() throws IOException {
    InputPlan plan = plan(MIXED, "by-name");
    assertThat(Inputs.types(plan))
        .containsExactly(
            "at:TIME",
            "tags:CATEGORY_LIST",
            "vector:NUMBER_LIST",
            "counts:MAP",
            "hive:CATEGORY_LIST");
    assertThat(inputs.cells(plan))
        .containsExactly(
            Map.of(
                "at",
                "1709209805",
                "tags",
                keys("a", "NA"),
                "vector",
                "0=0.5 1=2",
                "counts",
                keys("x") + "=1.5",
                "hive",
                keys("p", "q")),
            Map.of("at", "1709209805", "hive", keys("r")),
            Map.of("vector", "1=1"));
  }

  @Test
  public void withKeysByPlaceWhateverIsNoNumberIsACategoryOfItsText() throws IOException {
    for (String options : List.of("", "first-release")) {
      InputPlan plan = plan(MIXED, options);
      assertThat(Inputs.types(plan)).hasSize(5).allMatch(type -> type.endsWith(":CATEGORY"));
      assertThat(inputs.scan(plan, 0)).endsWith("0.0" + category(2, "[null, 1.0]"));
    }
  }

  @Test
  public void numbersKeepEveryDigitAlsoInTheCache() throws IOException {
    InputPlan plan = plan("y,t,id,x\n1700000091,1700000090,9007199254740993,0.1\n", "by-name");
    assertThat(inputs.cells(plan))
        .containsExactly(
            Map.of("t", "1700000090", "id", "9007199254740993=9007199254740992", "x", "0.1"));
    Rows rows = cached(plan);
    assertThat(rows.exactLabel(0)).isEqualTo(1700000091);
    assertThat(rows.number(0)).isEqualTo(1700000090);
    assertThat(rows.key(1)).isEqualTo(9007199254740993L);
    assertThat(rows.number(2)).isEqualTo(0.1);
  }

  @Test
  public void theFirstReleaseRoundsEachNumberOnceToAFloat() throws IOException {
    for (String number :
        List.of(
            "1700000090",
            "0.1",
            "16777217",
            "7.038531e-26",
            "1.00000005960464477539062501",
            "1152921573326323713")) {
      Rows rows = cached(plan("y,x\n" + number + "," + number + "\n", "first-release"));
      assertThat(List.of(rows.exactLabel(0), rows.number(0)))
          .as(number)
          .containsOnly((double) Float.parseFloat(number));
    }
  }

  @Test
  public void missingReplacesTheUsualTextsAndIsSavedWithTheSchema() throws IOException {
    InputPlan plan = plan("y,x,region\n1,-999,NA\n1,2,-\n1,-,\n", "by-name missing=-999,-");
    List<Map<String, String>> expected =
        List.of(Map.of("region", keys("NA")), Map.of("x", "2"), Map.of());
    assertThat(inputs.cells(plan)).isEqualTo(expected);
    assertThat(inputs.cells(inputs.planAs(plan.schema(), false, 1, "a.csv", "")))
        .isEqualTo(expected);
    assertThatThrownBy(() -> inputs.cells(plan("y,x\n1,2\n1,3\n1,NA\n", "missing=-")))
        .hasMessageContaining("\"NA\" in column x is not a number");
  }

  @Test
  public void numericForcesNumbers() throws IOException {
    String text = "y,flag,day\n1,true,2024-02-29\n0,False,\n";
    assertThat(inputs.cells(plan(text, "by-name numeric=flag")))
        .containsExactly(Map.of("flag", "1", "day", "1709164800"), Map.of("flag", "0"));
    assertThatThrownBy(() -> plan(text, "numeric=flag categorical=flag"))
        .hasMessageContaining("both in --numeric and in --categorical");
    assertThatThrownBy(() -> inputs.cells(plan("y,x\n1,a\n", "numeric=x")))
        .hasMessageContaining("\"a\" in column x is not a number");
  }

  @Test
  public void byNameACategorysKeyDoesNotDependOnItsPlace() throws IOException {
    assertThat(inputs.cells(plan("y,a,b,c\n1,Oslo,Oslo,15704.0\n", "by-name categorical=c")))
        .containsExactly(Map.of("a", keys("Oslo"), "b", keys("Oslo"), "c", "15704"));
    assertThat(keys("007")).isNotEqualTo(keys("7"));
  }

  private InputPlan plan(String text, String options) throws IOException {
    inputs.write("a.csv", text);
    return inputs.plan(Target.REGRESSION, 1, "a.csv", "label=y " + options);
  }

  private Rows cached(InputPlan plan) throws IOException {
    Rows rows = new Rows();
    inputs.dataset(plan).read(0, new int[] {1}, 0, 0, 0, 1, rows);
    return rows;
  }
}
