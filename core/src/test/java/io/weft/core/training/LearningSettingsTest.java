package io.weft.core.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.weft.core.features.Encoding;
import io.weft.core.features.Recipe;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.Test;

public class LearningSettingsTest {
  private static final Encoding BUILT_IN =
      new Encoding(
          List.of(),
          Encoding.Scale.NONE,
          1,
          1,
          List.of(),
          List.of(),
          new Recipe(List.of(), List.of(), 1, Recipe.SparseScales.NONE, List.of(), List.of()));

  @Test
  public void aJobOfOneEpochHoldsItsRateUntilItsLastQuarter() {
    assertThat(List.of(shares(Map.of(), 1), shares(Map.of("weft.learning-rate", "0.1"), 1)))
        .containsOnly(List.of(1.0, 1.0, 0.5));
    assertThat(learning(Map.of(), 1).rate())
        .isCloseTo(learning(Map.of(), 2).rate() * 2 / 3, within(1e-12));
    assertThat(learning(Map.of("weft.learning-rate", "0.1"), 1).rate()).isEqualTo(0.1);
  }

  @Test
  public void anyOtherRateFallsInALine() {
    assertThat(
            List.of(
                shares(Map.of(), 2),
                shares(Map.of("weft.optimizer", "adam"), 1),
                shares(Map.of("weft.features", "0.1.0"), 1)))
        .containsOnly(List.of(1.0, 0.25, 0.125));
  }

  private static List<Double> shares(Map<String, String> options, int epochs) {
    return Stream.of(1.0, 0.25, 0.125).map(learning(options, epochs)::shareOfRate).toList();
  }

  private static LearningSettings learning(Map<String, String> options, int epochs) {
    return LearningSettings.of(
        new Settings(options).with(Options.PATIENCE, "0"),
        new Schedule(1, epochs, 10, 100),
        BUILT_IN);
  }
}
