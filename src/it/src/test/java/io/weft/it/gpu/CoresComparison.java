package io.weft.it.gpu;

import io.weft.client.gpucheck.SyntheticBatch;
import io.weft.client.gpucheck.SyntheticStep;
import java.time.Duration;
import java.util.Random;

/**
 * A process that takes steps on the GPU that it sees with one core and with three, and prints how
 * far their gradients differ. The sizes are large enough for every loop on the host to be shared.
 */
final class CoresComparison {
  private CoresComparison() {}

  public static void main(String[] args) {
    compare("mlp", "7", SyntheticBatch.of(2003, 301, 1, new Random(1)));
    compare("mlp", "2003", SyntheticBatch.of(5, 601, 1, new Random(1)));
    compare("deepfm", "7", SyntheticBatch.of(2003, 75, 20, new Random(1)));
  }

  private static void compare(String model, String hidden, SyntheticBatch batch) {
    SyntheticStep alone = take(model, hidden, batch, 1);
    System.out.println(take(model, hidden, batch, 3).differenceFrom(alone));
  }

  /** The stand-in serves one network at a time. */
  private static SyntheticStep take(String model, String hidden, SyntheticBatch batch, int cores) {
    try (SyntheticStep step = new SyntheticStep(model, hidden, batch, cores, 1)) {
      step.millis(Duration.ZERO);
      return step;
    }
  }
}
