package io.weft.core.training;

import static org.assertj.core.api.Assertions.assertThat;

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
  public void aJobOfOneEpochHoldsItsDefaultRateUntilItsLastQuarter() {
    assertThat(shares(Map.of(), 1)).containsExactly(2.0 / 3, 2.0 / 3, 1.0 / 3);
  }

  @Test
  public void anyOtherRateFallsInALine() {
    assertThat(
            List.of(
                shares(Map.of(), 2),
                shares(Map.of("weft.learning-rate", "0.1"), 1),
                shares(Map.of("weft.optimizer", "adam"), 1),
                shares(Map.of("weft.features", "0.1.0"), 1)))
        .containsOnly(List.of(1.0, 0.25, 0.125));
  }

  private static List<Double> shares(Map<String, String> options, int epochs) {
    LearningSettings learning =
        LearningSettings.of(
            new Settings(options).with(Options.PATIENCE, "0"),
            new Schedule(1, epochs, 10, 100),
            BUILT_IN);
    return Stream.of(1.0, 0.25, 0.125).map(learning::shareOfRate).toList();
  }
}
