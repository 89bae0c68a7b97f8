package io.weft.data.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Target;
import io.weft.data.Inputs;
import io.weft.data.cache.Dataset;
import io.weft.data.cache.LaneSurvey;
import io.weft.data.plan.InputPlan;
import io.weft.data.plan.Scan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Rule;
import org.junit.Test;

/** Rows that cannot be read, within the allowance and past it. */
public class BadRowsTest {
  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void nanIsMissingButAnInfinityOrANanLabelIsBad() throws IOException {
    for (String name : List.of("a", "a.gz")) {
      inputs.write(name, "1 1:nan 2:3\n0 1:2 2:inf\nnan 1:1\n");
      InputPlan plan = inputs.plan(Target.BINARY, 1, name, "");
      assertThatThrownBy(() -> inputs.dataset(plan).survey(0))
          .hasMessageContainingAll("line 2", "--max-bad-rows skips them");
      assertThatThrownBy(() -> inputs.dataset(plan, new Dataset.Rules(1, false)).survey(0))
          .hasMessageContainingAll("line 3", "the 1 of --max-bad-rows");
      Dataset dataset = inputs.dataset(plan, new Dataset.Rules(2, false));
      dataset.fixClasses(List.of("0", "1"));
      assertThat(inputs.rows(dataset, 1)).containsExactly("1.0 2:3.0");
      assertThat(dataset.survey(0).badRows()).isEqualTo(2);
      assertThat(dataset.survey(0).firstBadRow()).contains(name + " line 2: ", "2:inf");
    }
  }

  @Test
  public void everyWorkerSkipsTheSameRowsAndAbandonedWorkCountsNoneTwice() throws IOException {
    String text = "y,x\n" + ("1,2\n".repeat(3000) + "1,oops\n").repeat(10);
    inputs.write("in/a.csv", text);
    inputs.write("in/b.csv.gz", text);
    InputPlan plan = inputs.plan(Target.REGRESSION, 3, "in", "label=y");
    Dataset.Rules rules = new Dataset.Rules(20, false);
    Dataset first = inputs.dataset(plan, rules);
    AtomicInteger left = new AtomicInteger();
    Runnable abandon =
        () -> {
          if (left.decrementAndGet() == 0) {
            throw new CancellationException();
          }
        };
    Dataset second = new Dataset(plan, inputs.conf, inputs.cache(0), rules, abandon);
    long bad = 0;
    for (int lane = 0; lane < 3; lane++) {
      LaneSurvey survey = null;
      for (int calls = 1; survey == null; calls++) {
        left.set(calls);
        try {
          survey = second.survey(lane);
        } catch (CancellationException e) {
          assertThat(calls).isLessThan(100);
        }
      }
      assertThat(survey).usingRecursiveComparison().isEqualTo(first.survey(lane));
      bad += survey.badRows();
    }
    assertThat(bad).isEqualTo(20);
  }

  @Test
  public void aScanKeepsABadRowsPlaceAndIds() throws IOException {
    inputs.write("a.csv", "key,x,y\na,1,0\nb,oops,0\nc\n" + "d,2,0\n".repeat(2000));
    InputPlan plan = inputs.plan(Target.REGRESSION, 1, "a.csv", "label=y id=key");
    assertThat(inputs.scan(plan, 2))
        .startsWith("[a] 0.0 0:1.0", "[b] bad", "[c] bad", "[d] 0.0 0:2.0");
    List<Integer> sizes = new ArrayList<>();
    Scan.Result result =
        Scan.lane(plan, inputs.conf, 0, 2, () -> {}, (rows, ids, bad) -> sizes.add(rows.size()));
    assertThat(sizes).containsExactly(1024, 979);
    assertThat(result.rows()).isEqualTo(2003);
    assertThat(result.badRows()).isEqualTo(2);
    assertThat(result.firstBadRow()).contains("a.csv line 3: \"oops\" in column x");
    assertThatThrownBy(() -> inputs.scan(plan, 1)).hasMessageContaining("line 4");
  }

  @Test
  public void aCutCompressedFileIsNeverJustBadRows() throws IOException {
    byte[] whole = inputs.encode("a.csv.gz", "y,x\n" + "1,2\n".repeat(200_000));
    inputs.writeBytes("a.csv.gz", Arrays.copyOf(whole, whole.length - 20));
    assertThatThrownBy(
            () -> inputs.scan(inputs.plan(Target.REGRESSION, 2, "a.csv.gz", "label=y"), 99))
        .hasMessageContaining("cut short");
  }
}
