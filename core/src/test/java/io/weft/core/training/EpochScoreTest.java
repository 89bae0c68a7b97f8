package io.weft.core.training;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.Test;

/** Which epoch is published, and when a job stops. */
public class EpochScoreTest {
  @Test
  public void theBestEpochIsTheFirstWithTheLowestLoss() {
    assertThat(EpochScore.best(scores())).isZero();
    assertThat(EpochScore.best(scores(0.5))).isEqualTo(1);
    assertThat(EpochScore.best(scores(0.5, 0.3, 0.4, 0.3))).isEqualTo(2);
    assertThat(EpochScore.best(scores(Double.NaN, 0.9))).isEqualTo(2);
  }

  @Test
  public void aJobStallsAfterAsManyEpochsWithoutGainAsItsPatience() {
    assertThat(EpochScore.haveStalled(scores(), 1)).isFalse();
    assertThat(EpochScore.haveStalled(scores(0.5), 1)).isFalse();
    assertThat(EpochScore.haveStalled(scores(0.5, 0.3, 0.4), 2)).isFalse();
    assertThat(EpochScore.haveStalled(scores(0.5, 0.3, 0.4, 0.35), 2)).isTrue();
    assertThat(EpochScore.haveStalled(scores(0.5, 0.3, 0.4, 0.2, 0.4), 2)).isFalse();
  }

  @Test
  public void aTinyGainDoesNotProlongTheJobButIsPublished() {
    List<EpochScore> scores = scores(0.5, 0.499999, 0.499998);
    assertThat(EpochScore.haveStalled(scores, 2)).isTrue();
    assertThat(EpochScore.best(scores)).isEqualTo(3);
  }

  @Test
  public void aLossBelowZeroMustFallToo() {
    assertThat(EpochScore.haveStalled(scores(-2, -2), 1)).isTrue();
    assertThat(EpochScore.haveStalled(scores(-2, -3), 1)).isFalse();
  }

  @Test
  public void aJobWithoutPatienceNeverStalls() {
    assertThat(EpochScore.haveStalled(scores(0.1, 0.2, 0.3, 0.4), 0)).isFalse();
  }

  private static List<EpochScore> scores(double... losses) {
    return Arrays.stream(losses).mapToObj(EpochScore::new).toList();
  }
}
