package io.weft.am.coordinator.status;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.weft.am.coordinator.common.Overview;
import java.util.List;
import org.junit.Test;

public class CurveTest {
  @Test
  public void aWeekOfSamplesKeepsItsShapeAndMeanInFewPoints() {
    Curve curve = new Curve(List.of());
    int samples = 7 * 86_400;
    for (int second = 0; second < samples; second++) {
      curve.add(1000L * second, second);
      curve.add(1000L * second, Double.NaN);
      if (second == samples / 2) {
        curve = new Curve(curve.points());
      }
    }
    List<Overview.Point> points = curve.points();

    assertThat(points)
        .hasSizeBetween(100, 400)
        .allSatisfy(
            point ->
                assertThat(point.value()).isCloseTo(point.time() / 1e3, within(samples / 100.0)));
    assertThat(
            points.stream().mapToDouble(point -> point.value() * point.samples()).sum() / samples)
        .isCloseTo((samples - 1) / 2.0, within(1e-3));
  }
}
