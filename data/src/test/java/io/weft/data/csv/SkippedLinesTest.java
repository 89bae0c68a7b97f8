package io.weft.data.csv;

import static io.weft.data.Inputs.category;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Target;
import io.weft.data.Inputs;
import io.weft.data.cache.Dataset;
import io.weft.data.cache.LaneSurvey;
import io.weft.data.plan.InputPlan;
import io.weft.data.plan.Scan;
import java.io.IOException;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;

/** Every line of a table that is neither a row, the header nor blank is counted. */
public class SkippedLinesTest {
  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void eachIsCountedOnceHoweverTheFileIsCut() throws IOException {
    String text =
        "A title\n# a note\ny,x,z\n" + "1,2,3\n# a remark\n\n,,\n4,5,6\ny,x,z\n".repeat(20);
    for (String name : List.of("a.csv", "a.csv.gz")) {
      inputs.write(name, text);
      for (int lanes : new int[] {1, 3, 16}) {
        InputPlan plan = inputs.plan(Target.REGRESSION, lanes, name, "label=y");
        long inTraining = 0;
        long inScans = 0;
        for (int lane = 0; lane < lanes; lane++) {
          inTraining += inputs.dataset(plan, 0, 64).survey(lane).skippedLines();
          inScans +=
              Scan.lane(plan, inputs.conf, lane, 0, () -> {}, (rows, ids, bad) -> {})
                  .skippedLines();
        }
        assertThat(inputs.scan(plan, 0)).hasSize(40);
        assertThat(List.of(inTraining, inScans))
            .as("%s in %d", name, lanes)
            .containsOnly(2 + 3 * 20L);
      }
    }
  }

  @Test
  public void aLineThatStartsLikeACommentIsARowIfItHasTheTablesCells() throws IOException {
    inputs.write("a.csv", "title,y\n# 1 hit,1\nother,2\n# 2 hit,3\n");
    assertThat(inputs.scan(inputs.plan(Target.REGRESSION, 1, "a.csv", "label=y"), 0))
        .containsExactly(
            "1.0" + category(0, "# 1 hit"),
            "2.0" + category(0, "other"),
            "3.0" + category(0, "# 2 hit"));
  }

  @Test
  public void withMoreThanHalfOfThemItIsABadRowExceptForTheFirstRelease() throws IOException {
    inputs.write("a.csv", "title,a,b,y\nfirst,1,1,1\n# 1 hit,1,1\n# two, cells\nlast,1,1,1\n");
    InputPlan plan = inputs.plan(Target.REGRESSION, 1, "a.csv", "label=y");
    assertThatThrownBy(() -> inputs.scan(plan, 0))
        .hasMessageContainingAll("line 3", "If it is a comment");
    LaneSurvey now = inputs.dataset(plan, new Dataset.Rules(1, false)).survey(0);
    assertThat(List.of(now.badRows(), now.skippedLines())).containsExactly(1L, 1L);
    LaneSurvey first =
        inputs
            .dataset(inputs.plan(Target.REGRESSION, 1, "a.csv", "label=y first-release"))
            .survey(0);
    assertThat(List.of(first.badRows(), first.skippedLines())).containsExactly(0L, 2L);
  }
}
