package io.weft.core.features;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Doubles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.Test;

/** The sketch of a column's distinct keys. */
public class DistinctValuesTest {
  @Test
  public void mergesInAnyOrderKeepTheLowestHashesOfAll() {
    for (int seed = 0; seed < 50; seed++) {
      Random random = new Random(seed);
      double[] keys = random.doubles(1 + random.nextInt(400)).toArray();
      List<double[]> lanes = new ArrayList<>();
      for (int lane = 0; lane < 6; lane++) {
        lanes.add(
            random.ints(random.nextInt(300), 0, keys.length).mapToDouble(i -> keys[i]).toArray());
      }
      double[] lowest =
          lanes.stream().flatMapToDouble(Arrays::stream).distinct().sorted().limit(64).toArray();
      for (int order = 0; order < 5; order++) {
        Collections.shuffle(lanes, random);
        double[] merged =
            Doubles.concat(
                lanes.stream().map(lane -> sketch(64, lane).hashes()).toArray(double[][]::new));
        assertThat(sketch(64, merged).hashes()).as("seed %s", seed).containsExactly(lowest);
      }
    }
  }

  @Test
  public void tellsAnIdOfEachRowFromOneThatRepeats() {
    DistinctValues ids = sketch(1024, new Random(1).doubles(50_000).toArray());
    assertThat(ids.areNearlyAllNew(50_000)).isTrue();
    assertThat(ids.areNearlyAllNew(100_000)).isFalse();
  }

  @Test
  public void aFewRowsAreTooFewToCallAColumnAnId() {
    assertThat(sketch(64, new Random(1).doubles(20).toArray()).areNearlyAllNew(20)).isFalse();
  }

  @Test
  public void countsExactlyOnlyBelowItsCapacity() {
    DistinctValues three = sketch(64, 0.5, 0.25, 0.5, 0.75, 0.25);
    assertThat(three.hasAtMost(3)).isTrue();
    assertThat(three.hasAtMost(2)).isFalse();
    assertThat(sketch(64, new Random(1).doubles(500).toArray()).hasAtMost(64)).isFalse();
  }

  private static DistinctValues sketch(int capacity, double... hashes) {
    DistinctValues sketch = new DistinctValues(capacity);
    Arrays.stream(hashes).forEach(sketch::add);
    return sketch;
  }
}
