package io.weft.models.linear;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.weft.models.MatrixBatch;
import io.weft.models.common.ParallelLoop;
import java.util.List;
import java.util.Random;
import org.junit.Test;

/** The losses where a naive formula would overflow. */
public class LossTest {
  private static final ParallelLoop LOOP = new ParallelLoop(1);

  @Test
  public void extremeScoresGiveAFiniteLossAndABoundedSlope() {
    for (float score : new float[] {50, -50, 800, -800, 1e30f, -1e30f}) {
      for (float label : new float[] {0, 1}) {
        MatrixBatch batch = new MatrixBatch(new float[] {1}).weighing(2);
        batch.labels[0] = label;
        boolean right = (score > 0) == (label == 1);
        for (Loss loss : List.of(Loss.LOGISTIC, Loss.SOFTMAX)) {
          float[] scores = loss == Loss.LOGISTIC ? new float[] {score} : new float[] {0, score};

          assertThat(loss.toSlopes(batch, scores, scores.length, LOOP))
              .isCloseTo(right ? 0 : 2.0 * Math.abs(score), within(1e-9));
          assertThat(scores[scores.length - 1])
              .isCloseTo(right ? 0 : 2 * Math.signum(score), within(1e-9f));
        }
      }
    }
  }

  @Test
  public void threadsChangeNeitherTheLossNorTheSlopes() {
    MatrixBatch batch = new MatrixBatch(new float[1001][1]);
    Random random = new Random(1);
    float[] alone = new float[batch.rows() * 10];
    for (int i = 0; i < alone.length; i++) {
      alone[i] = (float) random.nextGaussian();
    }
    float[] shared = alone.clone();

    assertThat(Loss.SOFTMAX.toSlopes(batch, shared, 10, new ParallelLoop(7)))
        .isEqualTo(Loss.SOFTMAX.toSlopes(batch, alone, 10, LOOP));
    assertThat(shared).isEqualTo(alone);
  }

  @Test
  public void aNanForAnyOneClassShows() {
    for (int spoilt = 0; spoilt < 3; spoilt++) {
      float[] scores = new float[3];
      scores[spoilt] = Float.NaN;
      assertThat(Loss.SOFTMAX.toSlopes(new MatrixBatch(new float[] {1}), scores, 3, LOOP)).isNaN();
    }
  }
}
