package io.weft.data.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Target;
import io.weft.data.Inputs;
import io.weft.data.file.BadInputException;
import io.weft.data.plan.InputPlan;
import io.weft.data.schema.KeyScheme;
import io.weft.data.schema.Labels;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;

/** Class labels and the text of categories. */
public class ClassesTest {
  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void howeverTwoClassesAreSpelledTheRowsAreTheSame() throws IOException {
    for (String spelling :
        List.of(
            "+1 -1 1 -1",
            "1 0 1 0",
            "1.0 -1.0 1 -1",
            "2.000000e+00 1 2 1",
            ">50K <=50K >50K <=50K",
            "True FALSE true false")) {
      String[] words = spelling.split(" ");
      inputs.write("a", words[0] + " 1:1\n" + words[1] + " 2:1\n" + words[2] + " 3:1\n");
      Dataset dataset = inputs.dataset(inputs.plan(Target.BINARY, 1, "a", ""));
      assertThat(Inputs.classRows(dataset.survey(0))).isEqualTo(Map.of(words[2], 2L, words[3], 1L));
      int opens = inputs.conf.opens;
      dataset.fixClasses(List.of(words[3], words[2]));
      dataset.fixClasses(List.of(words[3], words[2]));
      assertThat(inputs.rows(dataset, 1))
          .containsExactlyInAnyOrder("1.0 1:1.0", "0.0 2:1.0", "1.0 3:1.0");
      assertThat(inputs.conf.opens).isEqualTo(opens);
    }
  }

  @Test
  public void codesThatLookLikeNumbersAreClassesAsWritten() throws IOException {
    List<String> codes =
        List.of(
            "1.1",
            "1.10",
            "16777216",
            "16777217",
            "007",
            "7",
            "1e2",
            "100",
            "9007199254740993",
            "9007199254740992",
            "1E5",
            "0E12",
            "0E34");
    inputs.write("a.csv", "x,y\n1," + String.join("\n1,", codes));
    assertThat(classes("label=y")).containsExactlyInAnyOrderElementsOf(codes);
    assertThat(classes("label=y first-release"))
        .containsExactlyInAnyOrder(
            "1.1",
            "16777216",
            "16777217",
            "7",
            "100",
            "9007199254740993",
            "9007199254740992",
            "100000",
            "0");
    assertThat(Labels.classOf("007", false)).isEqualTo("007");
    assertThat(Labels.classOf("+1.0", false)).isEqualTo("1");
    assertThat(Labels.classOf("007", true)).isEqualTo("7");
  }

  @Test
  public void anUnseenLabelIsABadRowWheneverTheClassesAreFixed() throws IOException {
    Map<String, String> advice =
        Map.of("no.", "final full stop", "No", "only in case", "maybe", "--model softmax");
    for (String label : advice.keySet()) {
      inputs.write("a.csv", "x,y\n1,yes\n2," + label + "\n");
      InputPlan plan = inputs.plan(Target.BINARY, 1, "a.csv", "label=y");
      for (boolean parsesFirst : new boolean[] {false, true}) {
        Dataset dataset = inputs.dataset(plan);
        if (parsesFirst) {
          dataset.survey(0);
        }
        dataset.fixClasses(List.of("no", "yes"));
        assertThatThrownBy(() -> dataset.survey(0))
            .isInstanceOf(BadInputException.class)
            .hasMessageContainingAll("a.csv line 3", "classes no, yes", advice.get(label));
      }
    }
  }

  @Test
  public void rowsThatAreParsedAgainTakeNoMoreMemoryOrAllowance() throws IOException {
    inputs.write("a", "a 1:1\nb 2:1\nc 3:1\na x\n");
    ParsedCache cache = inputs.cache(1000);
    Dataset dataset =
        new Dataset(
            inputs.plan(Target.MULTICLASS, 1, "a", ""),
            inputs.conf,
            cache,
            new Dataset.Rules(2, false),
            () -> {});
    assertThat(dataset.survey(0).badRows()).isEqualTo(1);
    dataset.fixClasses(List.of("z", "c", "a"));
    assertThat(cache.heapBytes()).isZero();
    assertThat(inputs.rows(dataset, 1)).containsExactlyInAnyOrder("2.0 1:1.0", "1.0 3:1.0");
    assertThat(Inputs.classRows(dataset.survey(0))).isEqualTo(Map.of("a", 1L, "c", 1L));
  }

  private Set<String> classes(String options) throws IOException {
    return inputs
        .dataset(inputs.plan(Target.MULTICLASS, 1, "a.csv", options))
        .survey(0)
        .labels()
        .keySet();
  }

  @Test
  public void tooManyClassesAreRefusedWhateverIsAllowedButNotManyCategories() throws IOException {
    inputs.write(
        "a.csv",
        "y,key\n"
            + IntStream.range(0, 20_001)
                .mapToObj(i -> i + ",k" + i + "\n")
                .collect(Collectors.joining()));
    Dataset.Rules rules = new Dataset.Rules(Long.MAX_VALUE, true);
    assertThatThrownBy(
            () ->
                inputs
                    .dataset(inputs.plan(Target.MULTICLASS, 1, "a.csv", "label=y"), rules)
                    .survey(0))
        .hasMessageContainingAll("line 1002", "1,000 classes", "--model linear");
    InputPlan plan = inputs.plan(Target.REGRESSION, 1, "a.csv", "label=y");
    Dataset dataset = inputs.dataset(plan, rules);
    assertThat(dataset.survey(0).entries()).isEqualTo(20_001);
    for (String text : List.of("k7", "k20000")) {
      long key = KeyScheme.PLACE.ofCategory(0, text);
      assertThat(dataset.categories(0, List.of(Set.of(key))).textOf(0, key)).isEqualTo(text);
    }
    assertThat(inputs.dataset(plan).survey(0).entries()).isEqualTo(20_001);
  }
}
