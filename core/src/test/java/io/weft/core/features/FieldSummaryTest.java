package io.weft.core.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.DoubleBuffer;
import java.util.List;
import org.junit.Test;

/** Merging what the lanes found in one field. */
public class FieldSummaryTest {
  /** The numbers 1 and 3 with the labels 10 and 20. */
  private static final FieldSummary FIRST =
      new FieldSummary(
          new RunningMoments(2, 2, 2), 1, 3, 1.5, 2.5, new RunningMoments(2, 2, 0.5), true, 15, 10);

  /** The number 9.5 with the label 0. */
  private static final FieldSummary SECOND =
      new FieldSummary(
          new RunningMoments(1, 9.5, 0),
          9.5,
          9.5,
          9.5,
          9.5,
          new RunningMoments(1, 9.5, 0),
          false,
          0,
          0);

  @Test
  public void aSumIsTheSummaryOfAllTheRows() {
    for (FieldSummary all : List.of(FIRST.plus(SECOND), SECOND.plus(FIRST))) {
      assertThat(all.moments().count()).isEqualTo(3);
      assertThat(all.whole()).isFalse();
      assertThat(new double[] {all.min(), all.low(), all.high(), all.max()})
          .containsExactly(1, 1.5, 9.5, 9.5);
      assertThat(all.moments().mean()).isCloseTo(4.5, within(1e-12));
      assertThat(all.moments().squares()).isCloseTo(3.5 * 3.5 + 1.5 * 1.5 + 5 * 5, within(1e-12));
      assertThat(all.clipped().squares()).isCloseTo(3 * 3 + 2 * 2 + 5 * 5, within(1e-12));
      assertThat(all.labelMean()).isCloseTo(10, within(1e-12));
      assertThat(all.withLabel()).isCloseTo(-1.5 * 10 + 5 * -10, within(1e-12));
    }
  }

  @Test
  public void aLaneWithoutNumbersChangesNothing() {
    assertThat(FIRST.plus(FieldSummary.NONE)).isEqualTo(FIRST);
    assertThat(FieldSummary.NONE.plus(FIRST)).isEqualTo(FIRST);
  }

  @Test
  public void summariesAreUnpackedAsTheyWerePacked() {
    DoubleBuffer in = FieldSummary.pack(List.of(FIRST, SECOND)).unpack();
    assertThat(FieldSummary.unpack(in)).isEqualTo(FIRST);
    assertThat(FieldSummary.unpack(in)).isEqualTo(SECOND);
    assertThat(in.hasRemaining()).isFalse();
  }
}
