package io.weft.data.libsvm;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.data.Inputs;
import io.weft.data.cache.LaneSurvey;
import io.weft.data.file.BadInputException;
import io.weft.data.file.LineReader;
import io.weft.data.schema.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;

/** LibSVM as people save it, and what is refused. */
public class LibSvmTest {
  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void untidyFilesGiveTheRowsOfACleanOne() throws IOException {
    for (String text :
        List.of(
            "1 1:0.5 3:2\n0 2:1\n",
            "\ufeff1 1:0.5 3:2\r\n\r\n0 2:1",
            "\n \t\n  1\t1:0.5   3:2 \t\n\n0 2:1 \r\n\n",
            "\ufeff# exported\n1 qid:7 1:0.5 3:2 #doc = a:b\n\ufeff0 qid:7 2:1# 5:5\n#",
            "+1 3:2.0 1:5e-1\n+0 2:+1\n",
            "1.0:1 01:.5 3:0.2E+1 4:nan\n0.0 1:NaN 2:1. 7:-nan\n")) {
      assertThat(parse(text)).as(text).containsExactlyInAnyOrder("1.0 1:0.5 3:2.0", "0.0 2:1.0");
    }
  }

  @Test
  public void weightsBareLabelsAndExtremesAreKept() throws IOException {
    assertThat(parse("0:2.5 2:1\n-7.25\n3:0 9223372036854775807:-3e38 0:0 5:1e-60\n"))
        .containsExactlyInAnyOrder(
            "0.0:2.5 2:1.0", "-7.25", "3.0:0.0 0:0.0 5:0.0 9223372036854775807:-3.0E38");
  }

  @Test
  public void decimalsRoundAsJavaRoundsThem() throws IOException {
    Random random = new Random(1);
    List<String> numbers = new ArrayList<>();
    for (int i = 0; i < 20_000; i++) {
      StringBuilder number = new StringBuilder().append(random.nextLong(1L << random.nextInt(40)));
      numbers.add(
          (i % 4 == 0 ? number : number.insert(random.nextInt(number.length() + 1), '.'))
              .toString());
    }
    assertThat(parse(String.join("\n", numbers)).stream().sorted().toList())
        .isEqualTo(numbers.stream().map(n -> Float.valueOf(n).toString()).sorted().toList());
  }

  @Test
  public void shuffledEntriesAreSortedWithTheirValues() throws IOException {
    for (int count : new int[] {2, 39, 50_000}) {
      List<String> entries =
          new ArrayList<>(
              IntStream.range(0, count).mapToObj(i -> i + ":" + (float) (i % 7)).toList());
      String sorted = "1.0 " + String.join(" ", entries);
      Collections.shuffle(entries, new Random(count));
      assertThat(parse("1 " + String.join(" ", entries))).containsExactly(sorted);
    }
  }

  @Test
  public void qidsAndCommentsAreNoFeaturesAndWeightsAreKept() throws IOException {
    assertThat(parse("# exported\n1 qid:7 1:0.5 3:2 #doc = a:b\n0:2.5 qid:7 2:1\n"))
        .containsExactlyInAnyOrder("1.0 1:0.5 3:2.0", "0.0:2.5 2:1.0");
    LaneSurvey survey = inputs.dataset(inputs.plan(1, "a")).survey(0);
    assertThat(survey.highestKey()).isEqualTo(3);
    assertThat(survey.entries()).isEqualTo(3);
  }

  @Test
  public void rowsToPredictMayLackTheirLabels() throws IOException {
    for (String text :
        List.of(
            "1 3:1 5:2\nnan 4:1\n",
            "3:1 5:2\n4:1\n",
            "yes 3:1 5:2\n4:1\n",
            "qid:1 3:1 5:2\nqid:1 4:1\n",
            "1 3:1 5:2\n1:2.5 4:1\n",
            "1:2 3:1 5:2\n-1:2 4:1\n",
            "1:2 qid:1 3:1 5:2\n0:2 4:1\n")) {
      inputs.write("a", text);
      assertThat(inputs.scan(inputs.planAs(Schema.LIBSVM, false, 2, "a", ""), 0))
          .as(text)
          .containsExactly("0.0 3:1.0 5:2.0", "0.0 4:1.0");
    }
  }

  @Test
  public void badEntriesAreRefused() throws IOException {
    assertRefused("1 3:1 2:1 3:2", "index 3 is repeated in \"1 3:1 2:1 3:2\"");
    assertRefused("1 3:nan 3:2", "index 3 is repeated");
    assertRefused("1 9223372036854775808:1", "the index in \"9223372036854775808:1\" is above");
    for (String value : List.of("inf", "-Infinity", "1e39")) {
      assertRefused("1 2:" + value, "the value in \"2:" + value + "\" is infinite");
    }
    for (String value :
        List.of("", "x", "1,5", "1f", "0x1p3", "-0X1p3", "1e", ".", "-", "1.2.3", "1:2", "--1")) {
      assertRefused("1 2:" + value, "the value in \"2:" + value + "\" is not a number");
    }
    for (String token : List.of("5", ":1", "-2:1", "1.5:1", "a:1", "qid:", "qid:x")) {
      assertRefused("1 " + token, "\"" + token + "\" is not index:value");
    }
  }

  @Test
  public void badLabelsAndWeightsAreRefused() throws IOException {
    for (String label : List.of("inf", "1e39", "yes")) {
      assertRefused(label + " 1:1", "the label \"" + label + "\" is not a finite number");
    }
    assertRefused("nan 1:1", "the label \"nan\" is missing");
    for (String weight : List.of("-1", "nan", "1e39", "")) {
      assertRefused("1:" + weight + " 1:1", "the weight \"" + weight + "\" is not");
    }
  }

  @Test
  public void otherFormatsAreNamed() throws IOException {
    assertRefused(
        "1,0.5,3", "the label \"1,0.5,3\" is not one number or word. This looks like CSV");
    assertRefused(
        "1\t0.5\t3", "\"0.5\" is not index:value with an index of 0 or more. This looks like CSV");
    assertRefused("1 1:1\r0 2:1", "the value in \"1:1\\r0\" is not a number. End lines with");
    assertRefused("1 1:1 #a\r0 2:1", "the comment \"#a\\r0 2:1\" runs past a carriage return");
    assertRefused("#a\r0 2:1", "the label \"\" is not one number or word. End lines with");
    inputs.writeBytes("wide", "1 1:1\n".getBytes(UTF_16));
    assertThatThrownBy(() -> inputs.rows(1, "wide"))
        .hasMessageContainingAll("wide line 1", "not UTF-8");
  }

  @Test
  public void quotedTextIsShortAndEscaped() throws IOException {
    assertRefused(
        "\033[2J" + "x".repeat(500), "the label \"\\u001b[2J" + "x".repeat(36) + "...\" is");
  }

  @Test
  public void theLineNumberIsExactWhereverARangeStarts() throws IOException {
    for (int before : new int[] {0, 1, 777, 15_001, 29_999}) {
      inputs.write("a", Inputs.numbered(0, before) + "bad\n" + Inputs.numbered(before, 30_000));
      assertThatThrownBy(() -> inputs.rows(5, "a"))
          .hasMessageContaining("/a line " + (before + 1) + ": ");
    }
  }

  @Test
  public void anEndlessLineIsRefusedWithoutReadingItAll() throws IOException {
    inputs.write("a", "1 1:1\n1" + " ".repeat(24 << 20));
    assertThatThrownBy(() -> inputs.rows(1, "a"))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("/a line 2: ", "longer than 16 MiB");
    assertThat(inputs.conf.bytesRead).isLessThan(17 << 20);
  }

  @Test
  public void aLineOfExactlyTheLimitIsRead() throws IOException {
    assertThat(parse("1" + " ".repeat(LineReader.MAX_LINE_BYTES - 4) + "2:1\n"))
        .containsExactly("1.0 2:1.0");
  }

  /** As in the published sets: signed labels, values of 1, and a blank at the end of each line. */
  @Test
  public void aSetInTheStyleOfA9aHasEveryRowOnce() throws IOException {
    Random random = new Random(9);
    StringBuilder text = new StringBuilder();
    List<String> expected = new ArrayList<>();
    for (int row = 0; row < 5000; row++) {
      boolean isPositive = random.nextInt(4) == 0;
      String pairs =
          random
              .ints(14, 1, 124)
              .sorted()
              .distinct()
              .mapToObj(key -> " " + key + ":1")
              .collect(Collectors.joining());
      text.append(isPositive ? "+1" : "-1").append(pairs).append(" \n");
      expected.add((isPositive ? "1.0" : "-1.0") + pairs.replace(":1", ":1.0"));
    }
    inputs.write("a9a", text.toString());
    assertThat(inputs.rows(16, "a9a").stream().sorted().toList())
        .isEqualTo(expected.stream().sorted().toList());
  }

  private List<String> parse(String text) throws IOException {
    inputs.write("a", text);
    return inputs.rows(2, "a");
  }

  private void assertRefused(String line, String what) throws IOException {
    for (String name : List.of("a", "a.gz")) {
      inputs.write(name, "# head\n1 1:1\r\n\n" + line + "\n0 1:1\n");
      assertThatThrownBy(() -> inputs.rows(3, name))
          .isInstanceOf(BadInputException.class)
          .hasMessageStartingWith("file:" + inputs.local(name) + " line 4: " + what)
          .hasMessageEndingWith(".");
    }
  }
}
