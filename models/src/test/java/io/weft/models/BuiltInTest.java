package io.weft.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Target;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.Test;

/** The built-in models' parameters, tables and limits. */
public class BuiltInTest {
  private static final Shape SHAPE = new Shape(3, 5, 5, 5, 1, 0);

  @Test
  public void everyModelLoadsBeforeTheInputIsKnown() {
    Map.of(
            "logistic",
            Target.BINARY,
            "linear",
            Target.REGRESSION,
            "softmax",
            Target.MULTICLASS,
            "fm",
            Target.BINARY,
            "deepfm",
            Target.BINARY,
            "mlp",
            Target.MULTICLASS,
            "kmeans",
            Target.CLUSTER,
            "pca",
            Target.PROJECTION)
        .forEach(
            (name, target) ->
                assertThat(Model.load(name, Map.of(), Shape.UNKNOWN, null).learner().target())
                    .isEqualTo(target));
    assertThat(
            Model.load("pca", Map.of("components", "1024"), Shape.UNKNOWN, null)
                .learner()
                .scoresPerRow())
        .isEqualTo(1025);
  }

  @Test
  public void tablesHaveTheDocumentedNamesAndShapes() {
    assertThat(tables("softmax", Map.of())).isEqualTo("weights[3] bias[3]");
    assertThat(tables("fm", Map.of())).isEqualTo("weights[1] bias[1] embeddings[8]");
    assertThat(tables("mlp", Map.of("hidden", " 7, 4")))
        .isEqualTo("layer1[7] bias1[7] layer2[7, 4] bias2[4] layer3[4, 3] bias3[3]");
    assertThat(tables("deepfm", Map.of("factors", "2", "hidden", "6")))
        .isEqualTo("weights[1] bias[1] embeddings[2] layer1[10, 6] bias1[6] layer2[6, 1] bias2[1]");
    assertThat(tables("kmeans", Map.of("k", "4"))).isEqualTo("centres[4, 5]");
    assertThat(tables("pca", Map.of())).isEqualTo("mean[5] components[2, 5] variances[2]");
  }

  @Test
  public void badValuesAreRefusedWithTheGoodOnes() {
    for (String hidden :
        List.of("", "0", "8,", "8,,4", "-1", "4097", "8x4", "99999999999", "1,".repeat(16) + "1")) {
      refuses("mlp", Map.of("hidden", hidden), SHAPE, "--param hidden is", "such as 256,128");
      refuses("deepfm", Map.of("hidden", hidden), SHAPE, "--param hidden is");
    }
    refuses("fm", Map.of("task", "multiclass"), SHAPE, "one of binary, regression.");
    refuses("mlp", Map.of("task", "rank"), SHAPE, "one of multiclass, binary, regression.");
    refuses(
        "fm", Map.of("factors", "0"), SHAPE, "--param factors is 0. It must be from 1 to 1024.");
    refuses("kmeans", Map.of("k", "0"), SHAPE, "--param k is 0. It must be from 1 to 4096.");
    refuses("pca", Map.of("components", "-1"), SHAPE, "--param components is -1");
  }

  @Test
  public void inputBeyondALimitIsRefused() {
    refuses("pca", Map.of("components", "6"), SHAPE, "number of features, 5");
    refuses("pca", Map.of(), new Shape(0, 1, 1025, 1, 1, 0), "1025 features", "at most 1024");
    refuses("kmeans", Map.of(), new Shape(0, 1, Long.MAX_VALUE, 1, 1, 0), "at most 1048576");
    refuses("softmax", Map.of(), new Shape(1, 1, 1, 1, 1, 0), "from 2 to 4096");
    refuses("mlp", Map.of(), new Shape(4097, 1, 1, 1, 1, 0), "from 2 to 4096");
    refuses(
        "deepfm",
        Map.of("factors", "1024"),
        new Shape(2, 999, 999, 1, 1, 0),
        "Lower --param factors");
  }

  private static String tables(String name, Map<String, String> params) {
    return Model.load(name, params, SHAPE, null).tables().stream()
        .map(table -> table.name() + table.shape())
        .collect(Collectors.joining(" "));
  }

  private static void refuses(
      String name, Map<String, String> params, Shape shape, String... words) {
    assertThatThrownBy(() -> Model.load(name, params, shape, null))
        .isInstanceOf(BadModelException.class)
        .hasMessageStartingWith("--model " + name)
        .hasMessageContainingAll(words);
  }
}
