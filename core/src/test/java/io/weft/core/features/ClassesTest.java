package io.weft.core.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Maps;
import io.weft.api.Target;
import io.weft.core.FatalException;
import java.util.List;
import java.util.Map;
import org.junit.Test;

/** Which classes a model has, and which of two is the positive one. */
public class ClassesTest {
  @Test
  public void thePositiveClassIsTheLargerNumberOrTheLaterWord() {
    assertThat(classes(Target.BINARY, Map.of("1", 5L, "-1", 9L))).containsExactly("-1", "1");
    assertThat(classes(Target.BINARY, Map.of("10", 5L, "2", 1L))).containsExactly("2", "10");
    assertThat(classes(Target.BINARY, Map.of("Yes", 5L, "no", 1L))).containsExactly("no", "Yes");
    assertThat(classes(Target.BINARY, Map.of(">50K", 5L, "<=50K", 9L)))
        .containsExactly("<=50K", ">50K");
  }

  @Test
  public void aBinaryModelTakesTheTwoCommonestLabelsAndAnotherTakesAll() {
    Map<String, Long> labels = Map.of("0", 50L, "1", 40L, "-1", 1L);
    assertThat(classes(Target.BINARY, labels)).containsExactly("0", "1");
    assertThat(classes(Target.MULTICLASS, labels)).containsExactly("-1", "0", "1");
  }

  @Test
  public void aLoneLabelNeedsAUsualPartner() {
    assertThat(classes(Target.BINARY, Map.of("1", 3L))).containsExactly("0", "1");
    assertThatThrownBy(() -> classes(Target.BINARY, Map.of("spam", 3L)))
        .isInstanceOf(FatalException.class)
        .hasMessageContaining("\"spam\"");
  }

  @Test
  public void twoSpellingsOfOneNumberAreTwoClasses() {
    assertThat(classes(Target.MULTICLASS, Map.of("7", 9L, "10", 1L, "007", 2L)))
        .containsExactly("007", "7", "10");
  }

  @Test
  public void theClassThatTheUserNamesIsPositive() {
    Map<String, Long> labels = Map.of("fraud", 1L, "ok", 9L);
    assertThat(choose(Target.BINARY, labels, "fraud")).containsExactly("ok", "fraud");
    assertThat(choose(Target.BINARY, labels, "ok")).containsExactly("fraud", "ok");
    assertThat(choose(Target.BINARY, Map.of("1", 3L), "0")).containsExactly("1", "0");
    assertThat(Classes.describe(Target.BINARY, List.of("ok", "fraud")))
        .isEqualTo("The positive class is \"fraud\", and the negative \"ok\".");
  }

  @Test
  public void aPositiveClassThatNoRowHasIsFatal() {
    assertThatThrownBy(() -> choose(Target.BINARY, Map.of("fraud", 1L, "ok", 9L), "Fraud"))
        .isInstanceOf(FatalException.class)
        .hasMessageContaining("--positive-class is \"Fraud\", and the classes are fraud, ok.");
  }

  private static List<String> classes(Target target, Map<String, Long> labels) {
    return choose(target, labels, null);
  }

  private static List<String> choose(Target target, Map<String, Long> labels, String positive) {
    return Classes.choose(
        target,
        Maps.transformValues(labels, rows -> new LaneProfile.ClassCount(rows, 1)),
        positive);
  }
}
