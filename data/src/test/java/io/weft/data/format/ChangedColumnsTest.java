package io.weft.data.format;

import static io.weft.data.Inputs.category;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Target;
import io.weft.core.features.Column;
import io.weft.data.Inputs;
import io.weft.data.TypedFiles;
import io.weft.data.plan.InputPlan;
import io.weft.data.schema.Schema;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.Rule;
import org.junit.Test;

/** Tables whose parts have gained or lost a column. */
public class ChangedColumnsTest {
  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void aColumnIsMissingInThePartsThatLackIt() throws IOException {
    for (String suffix : List.of(".csv", ".csv.gz", ".parquet", ".orc")) {
      write("in" + suffix + "/0" + suffix, "x,old,y", 1, 2, 3);
      write("in" + suffix + "/1" + suffix, "y,x,old,added", 4, 5, 6, 7);
      write("in" + suffix + "/2" + suffix, "added,x,y", 8, 9, 10);
      InputPlan plan = inputs.plan(Target.REGRESSION, 2, "in" + suffix, "label=y");
      assertThat(Inputs.types(plan))
          .as(suffix)
          .containsExactly("x:NUMBER", "old:NUMBER", "added:NUMBER");
      assertThat(plan.schema().columns())
          .extracting(Column::optional)
          .containsExactly(false, true, true);
      List<String> rows = List.of("3.0 0:1.0 1:2.0", "4.0 0:5.0 1:6.0 2:7.0", "10.0 0:9.0 2:8.0");
      assertThat(inputs.scan(plan, 0)).as(suffix).isEqualTo(rows);
      assertThat(inputs.rows(inputs.dataset(plan), 2)).containsExactlyInAnyOrderElementsOf(rows);
    }
  }

  @Test
  public void aTableMayGrowToManyTimesItsFirstWidth() throws IOException {
    inputs.write("in/0.csv", "y,x\n1,2\n");
    inputs.write("in/1.csv", "y,x,a,b,c,d\n3,4,5,6,7,8\n");
    assertThat(inputs.scan(inputs.plan(Target.REGRESSION, 2, "in", "label=y"), 0))
        .containsExactly("1.0 0:2.0", "3.0 0:4.0 1:5.0 2:6.0 3:7.0 4:8.0");
  }

  @Test
  public void laterInputMayLackOnlyTheColumnsThatSomePartLacked() throws IOException {
    write("in/0.parquet", "y,x", 1, 2);
    write("in/1.parquet", "y,x,added", 1, 2, 3);
    Schema known = inputs.plan(Target.REGRESSION, 1, "in", "label=y").schema();
    write("old.csv", "y,x", 4, 5);
    assertThat(inputs.scan(inputs.planAs(known, true, 1, "old.csv", ""), 0))
        .containsExactly("4.0 0:5.0");
    write("other.csv", "y,added", 4, 5);
    assertThatThrownBy(() -> inputs.planAs(known, true, 1, "other.csv", ""))
        .hasMessageContaining("trained on: x");
  }

  @Test
  public void aColumnThatOnlyTheLastOfManyPartsHasIsFoundAndTyped() throws IOException {
    for (int part = 100; part < 400; part++) {
      inputs.write("in/" + part + ".csv", part < 399 ? "y,x\n1,2\n" : "y,x,note\n1,2,n\n");
    }
    InputPlan plan = inputs.plan(Target.REGRESSION, 2, "in", "label=y");
    assertThat(Inputs.types(plan)).containsExactly("x:NUMBER", "note:CATEGORY");
    assertThat(inputs.scan(plan, 0)).hasSize(300).endsWith("1.0 0:2.0" + category(1, "n"));
  }

  @Test
  public void aPartWithOnlyNullsDoesNotDecideAColumnsType() throws IOException {
    inputs.writeBytes("in/0.parquet", inputs.fixture("nulls.parquet"));
    inputs.writeBytes("in/1.parquet", inputs.fixture("types.parquet"));
    InputPlan plan = inputs.plan(Target.REGRESSION, 1, "in", "label=y by-name");
    assertThat(Inputs.types(plan)).startsWith("moment:TIME", "tags:CATEGORY_LIST");
    assertThat(inputs.cells(plan))
        .extracting(cells -> cells.get("tags"))
        .containsExactly(null, "1 2", null);
  }

  @Test
  public void aPartWithoutTheLabelIsRefused() throws IOException {
    write("in/0.orc", "y,x,z", 1, 2, 3);
    write("in/1.orc", "x,z", 2, 3);
    assertThatThrownBy(() -> inputs.scan(inputs.plan(Target.REGRESSION, 1, "in", "label=y"), 9))
        .hasMessageContainingAll("1.orc", "lacks y");
  }

  private void write(String name, String columns, long... row) throws IOException {
    if (name.contains(".csv")) {
      inputs.write(
          name,
          columns
              + "\n"
              + Arrays.stream(row).mapToObj(Long::toString).collect(Collectors.joining(",")));
    } else {
      TypedFiles.write(inputs, name, List.of(columns.split(",")), List.of(row), 10);
    }
  }
}
