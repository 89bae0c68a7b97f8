package io.weft.data.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Target;
import io.weft.data.Inputs;
import io.weft.data.plan.InputPlan;
import io.weft.data.plan.Scan;
import io.weft.data.schema.ColumnParser;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;

/** Columns that are no features: a writer's own, further labels, and the group. */
public class ColumnRolesTest {
  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void whatAWriterAddsIsLeftOutUnlessAnOptionNamesIt() throws IOException {
    inputs.write(
        "a.csv",
        ",Unnamed: 0,__index_level_0__,_hoodie_commit_time,x,y\n"
            + "0,0,5,20240101,1,1\n"
            + "1,1,6,20240101,2,0\n");
    InputPlan plan = plan("a.csv", "label=y");
    assertThat(Inputs.types(plan)).containsExactly("x:NUMBER");
    assertThat(plan.layout().leftOut())
        .containsExactlyInAnyOrder("_c0", "Unnamed: 0", "__index_level_0__", "_hoodie_commit_time");
    assertThat(Inputs.types(plan("a.csv", "label=y numeric=1 categorical=4")))
        .containsExactly("_c0:NUMBER", "_hoodie_commit_time:CATEGORY", "x:NUMBER");
    assertThat(Inputs.types(plan("a.csv", "label=y first-release"))).hasSize(5);
  }

  @Test
  public void anUnnamedFirstColumnThatIsNoRowNumberIsAFeature() throws IOException {
    for (String cell : List.of("0.5", "Oslo", "7")) {
      inputs.write("a.csv", ",x,y\n" + (cell + ",1,1\n").repeat(100));
      assertThat(plan("a.csv", "label=y").layout().leftOut()).as(cell).isEmpty();
    }
  }

  @Test
  public void theFirstOfSparksNumberedColumnsIsAFeature() throws IOException {
    inputs.write("a.csv", "_c0,_c1,_c2\n41,1,1\n37,2,0\n");
    assertThat(Inputs.types(plan("a.csv", "label=_c2")))
        .containsExactly("_c0:NUMBER", "_c1:NUMBER");
  }

  @Test
  public void aDateIsATimeUnlessItsDayMayBeItsMonth() throws IOException {
    inputs.write(
        "a.csv",
        "iso,slashes,dots,name,english,either,y\n"
            + "2024-02-01,2024/02/01,01.02.2024,1 Feb 2024,\"Feb 1, 2024\",01/02/2024,1\n");
    InputPlan plan = plan("a.csv", "label=y by-name");

    assertThat(plan.layout().ambiguousDates()).containsExactly("either");
    for (String column : List.of("iso", "slashes", "dots", "name", "english")) {
      assertThat(inputs.cells(plan).get(0)).containsEntry(column, "1706745600");
    }
  }

  @Test
  public void laterInputMayHaveOneAndZeroForTrueAndFalse() throws IOException {
    inputs.write("a.csv", "mobile,y\nTrue,1\nFalse,0\n");
    inputs.write("b.csv", "mobile,y\n1,1\n0.0,0\n");
    InputPlan plan = plan("a.csv", "label=y by-name");

    assertThat(inputs.scan(inputs.planAs(plan.schema(), true, 1, "b.csv", ""), 0))
        .isEqualTo(inputs.scan(plan, 0));
  }

  @Test
  public void aLongIdThatWasRoundedIsABadRow() throws IOException {
    inputs.write("a.csv", "id,y\n1234567890123456789,1\n-7,0\n");
    inputs.write("b.csv", "id,y\n-7.0,0\n1.2345678901234568e+18,1\n");
    for (String options : List.of("label=y by-name", "label=y by-name categorical=id")) {
      Schema schema = plan("a.csv", options).schema();

      assertThatThrownBy(() -> inputs.scan(inputs.planAs(schema, true, 1, "b.csv", ""), 0))
          .hasMessageContainingAll("line 3", "lost its last digits");
      assertThatThrownBy(
              () -> new ColumnParser(schema, null).addRow(Map.of("id", Math.PI * 1e18), new Rows()))
          .hasMessageContaining("lost its last digits");
    }
    Schema quantity = plan("a.csv", "label=y by-name numeric=id").schema();
    assertThat(inputs.scan(inputs.planAs(quantity, true, 1, "b.csv", ""), 0)).hasSize(2);
    assertThat(inputs.scan(plan("b.csv", "label=y by-name"), 0)).hasSize(2);
  }

  @Test
  public void aNumberThatMeansMissingDoesSoHoweverItIsStored() throws IOException {
    inputs.write("a.csv", "x,y\n5,1\n");
    ColumnParser parser =
        new ColumnParser(plan("a.csv", "label=y by-name missing=-999.9,-1,inf").schema(), null);
    Rows rows = new Rows();
    for (Object cell :
        List.of("-1.0", -1L, -1.0, -999.9f, new BigDecimal("-999.90"), Double.POSITIVE_INFINITY)) {
      parser.addRow(Map.of("x", cell), rows);
      assertThat(rows.entries()).as("%s", cell).isZero();
    }
    parser.addRow(Map.of("x", 1), rows);
    assertThat(rows.entries()).isOne();
  }

  @Test
  public void listsAsPandasWritesThemAreThoseOfJson() throws IOException {
    inputs.write(
        "a.csv",
        "tags,ids,v,y\n"
            + "\"['a b' 'c,d'\n"
            + " 'e']\",[ 1 22],[0.5 1.  nan],1\n"
            + "['a b'],[],[-1.e-03  2.e+00],0\n");
    inputs.write(
        "b.csv",
        "tags,ids,v,y\n"
            + "\"['a b', 'c,d', 'e']\",\"[1, 22]\",\"[0.5, 1.0, null]\",1\n"
            + "['a b'],[],\"[-0.001, 2.0]\",0\n");
    InputPlan plan = plan("a.csv", "label=y by-name");

    assertThat(Inputs.types(plan))
        .containsExactly("tags:CATEGORY_LIST", "ids:CATEGORY_LIST", "v:NUMBER_LIST");
    assertThat(inputs.scan(plan, 0)).isEqualTo(inputs.scan(plan("b.csv", "label=y by-name"), 0));
  }

  @Test
  public void aRowMayHaveSeveralLabels() throws IOException {
    inputs.write("a.csv", "click,x,buy,price\n1,7,true,2.5\n");
    InputPlan plan = plan("a.csv", "label=click,buy,price");
    assertThat(Inputs.types(plan)).containsExactly("x:NUMBER");
    Rows rows = cached(plan, 1);
    assertThat(List.of(rows.label(0, 0), rows.label(0, 1), rows.label(0, 2), rows.value(0)))
        .containsExactly(1f, 1f, 2.5f, 7f);
    inputs.write("b.csv", "x\n7\n");
    assertThat(inputs.scan(inputs.planAs(plan.schema(), false, 1, "b.csv", ""), 0))
        .containsExactly("0.0 0:7.0");
    inputs.write("c.csv", "click,x,buy,price\n1,7,,2.5\n");
    assertThatThrownBy(() -> inputs.scan(plan("c.csv", "label=click,buy,price"), 0))
        .hasMessageContainingAll("line 2", "column buy");
  }

  @Test
  public void rowsOfOneGroupShareANumber() throws IOException {
    inputs.write("a.csv", "y,user,x\n0,7,1\n1,ann,1\n2,7,1\n3,ann,1\n");
    inputs.write("a.svm", "0 qid:7 1:1\n1 qid:8 1:1\n2 qid:7 1:1\n3 qid:8 1:1\n");
    for (InputPlan plan :
        List.of(plan("a.csv", "label=y group=user categorical=user"), plan("a.svm", ""))) {
      Rows rows = cached(plan, 4);
      long[] groups = new long[4];
      IntStream.range(0, 4).forEach(row -> groups[(int) rows.label(row)] = rows.group(row));
      assertThat(groups[1]).isNotIn(0L, 7L);
      assertThat(groups).containsExactly(7, groups[1], 7, groups[1]);
    }
  }

  @Test
  public void aScanGivesTheGroupAndTheFurtherLabelsToo() throws IOException {
    inputs.write("a.csv", "y,z,user,x\n1,2,7,1\n");
    List<Object> seen = new ArrayList<>();
    Scan.lane(
        plan("a.csv", "label=y,z group=user"),
        inputs.conf,
        0,
        0,
        () -> {},
        (rows, ids, bad) -> seen.addAll(List.of(rows.group(0), rows.label(0, 1))));
    assertThat(seen).containsExactly(7L, 2f);
  }

  private InputPlan plan(String name, String options) throws IOException {
    return inputs.plan(Target.REGRESSION, 1, name, options);
  }

  private Rows cached(InputPlan plan, int count) throws IOException {
    Rows rows = new Rows();
    inputs.dataset(plan).read(0, new int[] {count}, 0, 0, 0, count, rows);
    return rows;
  }
}
