package io.weft.data.csv;

import static io.weft.data.Inputs.category;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Target;
import io.weft.core.features.Column;
import io.weft.data.Inputs;
import io.weft.data.cache.Dataset;
import io.weft.data.cache.LaneSurvey;
import io.weft.data.file.BadInputException;
import io.weft.data.format.Columns;
import io.weft.data.plan.InputPlan;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;

/** CSV as people save it, and what is refused. */
public class CsvTest {
  @Rule public final Inputs inputs = new Inputs();

  private static final List<String> ROWS =
      List.of("1.0 0:0.5" + category(1, "Oslo"), "2.0" + category(1, "Rio"), "3.0 0:0.0");

  @Test
  public void untidyFilesGiveTheRowsOfACleanOne() throws IOException {
    for (String text :
        List.of(
            "y,x,city\n1,0.5,Oslo\n2,,Rio\n3,0,\n",
            "\ufeff\"y\",x,city\r\n1,.5,Oslo\r\n\r\n2,NaN,Rio\r\n3,0,N/A",
            " y , x , city\n 1, \"0.5\" ,\"Oslo\"\n2, ?, Rio \n,,\n3, 0, null\n \n",
            "Sales, by city\n\n"
                + "In euros,,\n"
                + "# note\n"
                + "y,x,city\n"
                + "1,5e-1,Oslo\n"
                + "# a remark\n"
                + "2,None,Rio\n"
                + "3,0,\\N\n",
            "sep=;\ny;x;city\n1;0,5;Oslo\n2;#N/A;Rio\n3;0,000;\n",
            "y\tx\tcity\n1\t0.5\tOslo\n2\t\tRio\n3\t0\t\n",
            "y|x|city\n1|0.5|Oslo\n2||Rio\n3|0|\n",
            "y\001x\001city\n1\0010.5\001Oslo\n2\001\\N\001Rio\n3\0010\001\\N\n",
            "y,x,city,\n1,0.5,Oslo,\n2,,Rio,\n3,0,,\n",
            "# y,x,city\n1,0.5,Oslo\n2,,Rio\n3,0,\n",
            "y,x,city\n1,0.5,Oslo\n\ufeffy,x,city\n2,,Rio\n3,0,\n")) {
      assertThat(read(text, "label=y")).as(text).isEqualTo(ROWS);
    }
  }

  @Test
  public void aTitleAboveRowsWithoutAHeaderIsSkippedButNoPossibleRow() throws IOException {
    String rows = "1,0.5,Oslo\n2,,Rio\n3,0,\n";
    for (String title : List.of("", "|1x3 Cross validator\n", "Report,,\n,,\n")) {
      assertThat(read(title + rows, "label=1 no-header")).as(title).isEqualTo(ROWS);
    }
    assertRefused("7,0.5\n" + rows, "label=1 no-header", "line 1: \"7,0.5\" has 2 cells");
    assertRefused("x,0.5,Oslo\n" + rows, "label=1 no-header", "line 1: the label \"x\"");
    assertThat(read("#ff0000,1\n#00ff00,2\n", "label=2 no-header")).hasSize(2);
  }

  @Test
  public void aMistakeAboutTheHeaderNamesTheOption() {
    assertRefused("1,0.5,Oslo\n2,1,Rio\n", "label=1", "looks like data", "--no-header");
    assertRefused("p,x,s\ne,x,s\np,b,y\n", "label=1", "looks like data", "--no-header");
    assertRefused("y,x\n1,2\n3,4\n", "label=1 no-header", "Leave out --no-header");
    assertRefused("y,x\n1,2,3\n4,5,6\n", "label=1", "line 2", "has 3 cells where the table has 2");
  }

  @Test
  public void numbersMayBeNames() throws IOException {
    assertThat(read("0,1,2,3\n5,6,7,8\n", "label=1")).containsExactly("6.0 0:5.0 1:7.0 2:8.0");
    assertThat(read("y,2019,2020\n5,6,7\n", "label=y")).containsExactly("5.0 0:6.0 1:7.0");
  }

  @Test
  public void aStrayWordOrFormattingIsAnErrorAndNeverACategory() {
    for (String cell : List.of("1,234", "12,5", "$3", "5%", "1 234,5 €", "(12)")) {
      assertRefused(
          "y,x\n1,\"" + cell + "\"\n",
          "label=y",
          "line 2",
          cell,
          "column x",
          "--categorical",
          "--max-bad-rows");
    }
    assertRefused(
        "y,x\n1,2\n1,3\n1,many\n", "label=y", "line 4: \"many\" in column x is not a number");
    assertRefused("y,x\n1,inf\n", "label=y", "\"inf\" in column x is infinite");
    assertRefused("y,x\nnan,1\n", "label=y", "the label \"nan\" in column y is missing");
    assertRefused("y,x,w\n1,1,-2\n", "label=y weight=w", "the weight \"-2\" in column w");
  }

  @Test
  public void decimalCommasAreReadWhereTheyAreUnambiguous() throws IOException {
    assertThat(read("y;x\n1;1,250\n2;0,5\n", "label=y")).containsExactly("1.0 0:1.25", "2.0 0:0.5");
    assertThat(read("y;x\n1;1.250\n2;0.5\n", "label=y")).containsExactly("1.0 0:1.25", "2.0 0:0.5");
    assertThat(read("1,5;2,5\n", "label=1 no-header")).containsExactly("1.5 0:2.5");
    assertRefused("y;x\n1;1,250\n", "label=y", "may be a fraction or thousands");
    assertRefused("y;x\n1;1.250\n2;0,5\n", "label=y", "may be a fraction or thousands");
  }

  @Test
  public void aDelimiterMayBeGiven() throws IOException {
    for (String typed : List.of("\\t", "tab", "\t")) {
      assertThat(read("y\tx\n1\t2\n", "label=y delimiter=" + typed)).containsExactly("1.0 0:2.0");
    }
    assertThat(read("1\001\"a\n", "label=1 no-header delimiter=\\001"))
        .containsExactly("1.0" + category(0, "\"a"));
    assertRefused("y,x\n1,2\n", "label=y delimiter=\"", "--delimiter takes");
    assertRefused("y:x\n1:2\n", "label=y", "Check --delimiter");
  }

  @Test
  public void aDelimiterMayHaveSeveralCharacters() throws IOException {
    assertThat(read("28::25::4::978300000\n27::::5::1\n", "label=3 no-header delimiter=::"))
        .containsExactly("4.0 0:28.0 1:25.0 2:9.7830003E8", "5.0 0:27.0 2:1.0");
    for (String delimiter : List.of("::", "|~|", "\u00a6")) {
      String text = "y,x,city\n1,a:b|c,\"d,\ne\"\n2,,\n".replace(",", delimiter);
      assertThat(read(text, "label=y delimiter=" + delimiter))
          .containsExactly(
              "1.0" + category(0, "a:b|c") + category(1, "d" + delimiter + "\ne"), "2.0");
    }
  }

  @Test
  public void partsMayOrderTheirColumnsButMustHaveAHeaderAndTheLabel() throws IOException {
    inputs.write("in/0.csv", "y,x,city\n");
    inputs.write("in/1.csv", "y,x,city\n1,0.5,Oslo\n");
    inputs.write("in/2.csv.gz", "A title\ncity,y,x\nRio,2,\n,3,0\n");
    inputs.write("in/3.csv", "\n# nothing\n");
    assertThat(inputs.scan(inputs.plan(Target.REGRESSION, 3, "in", "label=y"), 0)).isEqualTo(ROWS);
    for (String part : List.of("x,city\n1,a\n", "y,u,v\n1,2,3\n", "1,2,a\n", "y,x,x\n1,2,3\n")) {
      inputs.write("in/4.csv", part);
      assertThatThrownBy(() -> inputs.scan(inputs.plan(Target.REGRESSION, 3, "in", "label=y"), 9))
          .hasMessageContainingAll("4.csv does not have the columns", "lacks");
    }
    inputs.write("bare/0.csv", "1,2,3\n");
    inputs.write("bare/1.csv", "1,2\n3,4\n");
    assertThatThrownBy(
            () -> inputs.scan(inputs.plan(Target.REGRESSION, 1, "bare", "label=1 no-header"), 9))
        .hasMessageContaining("1.csv line 1: this part has 2 columns where the first has 3");
  }

  @Test
  public void whatIsNotATableIsNamed() throws IOException {
    assertRefused("y,x\r1,2\r", "label=y", "\\r alone");
    assertRefused("y,x\n", "label=y", "no rows");
    assertRefused("y,x,x\n1,2,3\n", "label=y", "two columns named \"x\"");
    assertRefused("1,".repeat(Columns.MAX_COLUMNS) + "1\n", "label=1 no-header", "65,536 columns");
    inputs.writeBytes("a.csv", "y,x\n1,2\n".getBytes(UTF_16));
    assertThatThrownBy(() -> scan("label=y")).hasMessageContaining("not UTF-8");
    inputs.writeBytes("a.csv", "y,x\n1,Zürich\n".getBytes(ISO_8859_1));
    assertThatThrownBy(() -> scan("label=y")).hasMessageContainingAll("line 2", "not UTF-8");
  }

  /** No header or suffix, a blank after each comma, ? for missing, and a test file that differs. */
  @Test
  public void aTableInTheStyleOfAdultIsReadAndItsTestLabelsAreExplained() throws IOException {
    String rows =
        IntStream.range(0, 3000)
            .mapToObj(
                i ->
                    "%s, %s, %s, %s\n"
                        .formatted(
                            17 + i % 70,
                            i % 10 == 0 ? "?" : "Group-" + i % 7,
                            i,
                            i % 4 == 0 ? ">50K" : "<=50K"))
            .collect(Collectors.joining());
    inputs.write("adult.data", rows + "\n");
    inputs.write("adult.test", "|1x3 Cross validator\n" + rows.replace("\n", ".\n") + "\n");
    String options = "format=CSV no-header label=4";
    LaneSurvey survey =
        inputs.dataset(inputs.plan(Target.BINARY, 1, "adult.data", options)).survey(0);
    assertThat(Inputs.classRows(survey)).isEqualTo(Map.of("<=50K", 2250L, ">50K", 750L));
    assertThat(survey.entries()).isEqualTo(3000 * 3 - 300);
    Dataset test = inputs.dataset(inputs.plan(Target.BINARY, 1, "adult.test", options));
    test.fixClasses(List.of("<=50K", ">50K"));
    assertThatThrownBy(() -> test.survey(0)).hasMessageContainingAll("line 2: ", "final full stop");
  }

  /** The label before the last column, categories with blanks and signs, and rare empty cells. */
  @Test
  public void aTableInTheStyleOfCaliforniaKeepsItsEmptyCellsMissing() throws IOException {
    inputs.write(
        "a.csv",
        IntStream.range(0, 3000)
            .mapToObj(
                i ->
                    "-122.%s,%s,%s.0,%s\n"
                        .formatted(
                            i,
                            i % 100 == 99 ? "" : "12.0",
                            i,
                            i % 2 == 0 ? "NEAR BAY" : "<1H OCEAN"))
            .collect(Collectors.joining("", "longitude,bedrooms,value,ocean\n", "")));
    InputPlan plan = inputs.plan(Target.REGRESSION, 1, "a.csv", "label=value");
    assertThat(plan.schema().columns())
        .extracting(Column::categorical)
        .containsExactly(false, false, true);
    assertThat(inputs.dataset(plan).survey(0).entries()).isEqualTo(3000 * 3 - 30);
  }

  private List<String> read(String text, String options) throws IOException {
    inputs.write("a.csv", text);
    return scan(options);
  }

  private List<String> scan(String options) throws IOException {
    return inputs.scan(inputs.plan(Target.REGRESSION, 3, "a.csv", options), 0);
  }

  private void assertRefused(String text, String options, String... words) {
    assertThatThrownBy(() -> read(text, options), text)
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll(words);
  }
}
