package io.weft.core.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.LongToDoubleFunction;
import java.util.stream.LongStream;
import org.junit.Test;

/** The sketch of a column's distinct keys. */
public class DistinctValuesTest {
  @Test
  public void mergesInAnyOrderGiveTheSketchOfAllTheRows() {
    for (int seed = 0; seed < 50; seed++) {
      Random random = new Random(seed);
      int keys = 1 + random.nextInt(400);
      DistinctValues all = new DistinctValues(64);
      List<Packed> lanes = new ArrayList<>();
      for (int lane = 0; lane < 6; lane++) {
        DistinctValues own = new DistinctValues(64);
        for (long key : random.longs(random.nextInt(300), 0, keys).toArray()) {
          int label = random.nextInt(3);
          own.add(key, label);
          all.add(key, label);
        }
        lanes.add(own.pack());
      }
      for (int order = 0; order < 5; order++) {
        Collections.shuffle(lanes, random);
        DistinctValues merged = new DistinctValues(64);
        lanes.forEach(merged::add);
        assertThat(merged.pack()).as("seed %s", seed).isEqualTo(all.pack());
      }
    }
  }

  @Test
  public void tellsAnIdOfEachRowFromOneThatRepeats() {
    DistinctValues ids = sketch(1024, LongStream.range(0, 50_000));
    assertThat(ids.areNearlyAllNew(50_000)).isTrue();
    assertThat(ids.areNearlyAllNew(100_000)).isFalse();
    assertThat(ids.explainedShare()).isZero();
  }

  @Test
  public void aFewRowsAreTooFewToCallAColumnAnId() {
    assertThat(sketch(64, LongStream.range(0, 20)).areNearlyAllNew(20)).isFalse();
  }

  @Test
  public void countsExactlyOnlyBelowItsCapacity() {
    DistinctValues three = sketch(64, LongStream.of(5, 2, 5, 7, 2));
    assertThat(three.hasAtMost(3)).isTrue();
    assertThat(three.hasAtMost(2)).isFalse();
    assertThat(sketch(64, LongStream.range(0, 500)).hasAtMost(64)).isFalse();
  }

  @Test
  public void aKeysOwnEffectExplainsTheLabelAndATrendDoesNot() {
    Random random = new Random(1);
    double[] effects =
        LongStream.range(0, 6000).mapToDouble(key -> random.nextGaussian()).toArray();
    assertThat(shareWithNoise(key -> effects[(int) key])).isCloseTo(0.5, within(0.05));
    assertThat(shareWithNoise(key -> key / 1000.0)).isLessThan(0.03);
    assertThat(shareWithNoise(key -> 0)).isLessThan(0.03);
  }

  /** Five rows for each of 6,000 keys, whose labels have noise of variance 1. */
  private static double shareWithNoise(LongToDoubleFunction effect) {
    Random random = new Random(2);
    DistinctValues sketch = new DistinctValues(1024);
    for (long key : random.longs(30_000, 0, 6000).toArray()) {
      sketch.add(key, effect.applyAsDouble(key) + random.nextGaussian());
    }
    return sketch.explainedShare();
  }

  private static DistinctValues sketch(int capacity, LongStream keys) {
    DistinctValues sketch = new DistinctValues(capacity);
    keys.forEach(key -> sketch.add(key, key % 2));
    return sketch;
  }
}
