package io.weft.data.csv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Target;
import io.weft.data.Inputs;
import io.weft.data.file.BadInputException;
import io.weft.data.file.FileOpener;
import io.weft.data.format.ReadContext;
import io.weft.data.format.RowSource;
import io.weft.data.plan.InputPlan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.Rule;
import org.junit.Test;

/** Quoted cells with line breaks, in files that are cut at any byte. */
public class QuotedCellsTest {
  @Rule public final Inputs inputs = new Inputs();

  /** Pieces that look like rows, delimiters and the ends of cells. */
  private static final List<String> PIECES =
      List.of("\n", "\n", "\"", ",", "\n1,2,x\n", "\n7,8,\"", "\\", "word", " ", "\r\n", "#");

  @Test
  public void aCutAtAnyByteFindsTheNextRow() throws IOException {
    for (int seed = 0; seed < 8; seed++) {
      Random random = new Random(seed);
      boolean isSparks = seed % 2 == 1;
      StringBuilder text = new StringBuilder("y,x,note\n");
      List<Long> starts = new ArrayList<>();
      List<String> notes = new ArrayList<>();
      while (text.length() < 200_000) {
        String note = note(random, seed / 2);
        starts.add((long) text.length());
        notes.add(note);
        text.append("1,2,").append(note.equals("x") ? note : quoted(note, isSparks)).append('\n');
      }
      String name = isSparks ? "part-0.csv" : "a.csv";
      inputs.write(name, text.toString());
      InputPlan plan = inputs.plan(Target.REGRESSION, 1 + seed, name, "label=y id=note");
      assertThat(inputs.scan(plan, 0))
          .as("seed %d", seed)
          .isEqualTo(notes.stream().map(note -> List.of(note) + " 1.0 0:2.0").toList());
      ReadContext context =
          new ReadContext(plan.layout(), new FileOpener(inputs.conf, () -> {}), null);
      try (RowSource source = context.open(plan.files().get(0))) {
        for (int cut = 0; cut < 300; cut++) {
          long from = cut < 150 ? 150_000 + cut : random.nextInt(text.length());
          int found = Collections.binarySearch(starts, from);
          int row = found >= 0 ? found : -found - 1;
          source.startRange(from, text.length());
          assertThat(source.next() ? source.location().at() : -1)
              .as("seed %d from %d", seed, from)
              .isEqualTo(row < starts.size() ? starts.get(row) : -1);
        }
      }
    }
  }

  @Test
  public void aFileThatReadsWellBothInsideAndOutsideQuotesIsStillExact() throws IOException {
    inputs.write("a.csv", "y,note,x\n" + "1,\",\n,\",2\n".repeat(30_000));
    InputPlan plan = inputs.plan(Target.REGRESSION, 7, "a.csv", "label=y ignore=note");
    assertThat(inputs.scan(plan, 0)).hasSize(30_000).containsOnly("1.0 0:2.0");
  }

  @Test
  public void aStrayQuoteFailsWhateverIsAllowedSinceItSwallowsRows() throws IOException {
    for (String after : List.of("1,b\n", "1,b\n".repeat(40_000), "1,b\n1,\"c\"\n")) {
      inputs.write("a.csv", "y,x\n" + "1,a\n".repeat(40_000) + "1,\"oops\n" + after);
      assertThatThrownBy(
              () -> inputs.scan(inputs.plan(Target.REGRESSION, 5, "a.csv", "label=y"), 9))
          .isInstanceOf(BadInputException.class)
          .hasMessageContainingAll("line 40002: a quote", "64 KiB");
    }
  }

  @Test
  public void aLongCellWithoutLineBreaksHasNoSuchLimit() throws IOException {
    inputs.write("a.csv", "y,x,note\n" + ("1,2,\"" + "a,".repeat(100_000) + "\"\n").repeat(3));
    assertThat(inputs.scan(inputs.plan(Target.REGRESSION, 9, "a.csv", "label=y ignore=3"), 0))
        .hasSize(3);
  }

  @Test
  public void backslashesAreToldFromTheSample() throws IOException {
    inputs.write("spark.csv", "y,x\n1,\"say \\\"hi\\\", go\"\n");
    inputs.write("plain.csv", "y,x\n1,\"C:\\\"\n");
    assertThat(inputs.scan(inputs.plan(Target.REGRESSION, 1, "spark.csv", "label=y"), 0))
        .containsExactly("1.0" + Inputs.category(0, "say \"hi\", go"));
    assertThat(inputs.scan(inputs.plan(Target.REGRESSION, 1, "plain.csv", "label=y"), 0))
        .containsExactly("1.0" + Inputs.category(0, "C:\\"));
    inputs.write("late.csv", "y,x\n" + "1,a\n".repeat(1000) + "1,\"say \\\"hi\\\"\"\n");
    assertThatThrownBy(
            () -> inputs.scan(inputs.plan(Target.REGRESSION, 1, "late.csv", "label=y"), 0))
        .hasMessageContainingAll("line 1002", "in Spark");
  }

  private static String note(Random random, int style) {
    if (style == 0 && random.nextInt(15_000) > 0) {
      return "x";
    }
    if (style == 0 || (style == 1 && random.nextInt(500) == 0)) {
      return "1,2,x\n".repeat(random.nextInt(10_900));
    }
    return style == 2
        ? "ends a line\n"
        : random
            .ints(random.nextInt(6), 0, PIECES.size())
            .mapToObj(PIECES::get)
            .collect(Collectors.joining());
  }

  private static String quoted(String cell, boolean isSparks) {
    return '"'
        + (isSparks ? cell.replace("\\", "\\\\").replace("\"", "\\\"") : cell.replace("\"", "\"\""))
        + '"';
  }
}
