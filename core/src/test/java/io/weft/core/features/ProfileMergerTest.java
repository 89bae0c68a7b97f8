package io.weft.core.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.am.coordinator.builtin.TrainingRules;
import io.weft.api.Target;
import io.weft.core.FatalException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.Test;

/** From lanes' profiles to a job's encoding. */
public class ProfileMergerTest {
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
  public void scalesKeepTheirPrecisionUnderAHugeMean() {
    List<LaneProfile> lanes =
        Stream.of(
                new RunningMoments(2, 1e12 - 3, 32),
                RunningMoments.NONE,
                new RunningMoments(2, 1e12 + 3, 32))
            .map(part -> new LaneProfile(0, 2, 2, Map.of(), part, 1, List.of(part), List.of()))
            .toList();

    Encoding gradient = merge(TrainingRules.GRADIENT, Target.REGRESSION, lanes);

    assertThat(gradient.columns()).containsExactly(new Encoding.Scale(1e12, 5));
    assertThat(gradient.label()).isEqualTo(new Encoding.Scale(1e12, 5));
    assertThat(merge(TrainingRules.BOOSTING, Target.REGRESSION, lanes).label())
        .isEqualTo(Encoding.Scale.NONE);
  }

  private static List<String> classes(Target target, Map<String, Long> labels) {
    return merge(
            TrainingRules.GRADIENT,
            target,
            List.of(new LaneProfile(0, 1, 1, labels, RunningMoments.NONE, 1, List.of(), List.of())))
        .classes();
  }

  private static Encoding merge(TrainingRules rules, Target target, List<LaneProfile> lanes) {
    ProfileMerger merger = new ProfileMerger(target, rules);
    lanes.forEach(merger::add);
    return merger.encoding();
  }
}
