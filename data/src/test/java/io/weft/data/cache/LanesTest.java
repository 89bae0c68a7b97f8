package io.weft.data.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.data.Inputs;
import io.weft.data.file.InputFile;
import io.weft.data.plan.InputPlan;
import io.weft.data.plan.Share;
import io.weft.data.plan.SharePlanner;
import io.weft.data.schema.Rows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.Rule;
import org.junit.Test;

/** Which rows a lane has, and in what order. */
public class LanesTest {
  @Rule public final Inputs inputs = new Inputs();

  @Test
  public void everyRowIsReadOnceAnEpochWhateverTheLayout() throws IOException {
    for (int seed = 0; seed < 80; seed++) {
      Random random = new Random(seed);
      List<String> expected = writeRandomFiles("in" + seed, random);
      int lanes = 1 + random.nextInt(random.nextBoolean() ? 4 : 40);
      int blockBytes = 64 << random.nextInt(8);
      Dataset dataset =
          inputs.dataset(inputs.plan(lanes, "in" + seed), random.nextInt(5000), blockBytes);
      dataset.hold(IntStream.range(0, lanes).filter(lane -> random.nextBoolean()).toArray());
      for (int epoch = 0; epoch < 2; epoch++) {
        List<String> found = new ArrayList<>();
        for (int lane = 0; lane < lanes; lane++) {
          found.addAll(inputs.epoch(dataset, lane, seed, epoch));
        }
        assertThat(found.stream().sorted().toList())
            .as("seed %d", seed)
            .isEqualTo(expected.stream().sorted().toList());
      }
    }
  }

  @Test
  public void orderDoesNotDependOnHeldLanesCacheRangesOrASurvey() throws IOException {
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      writeRandomFiles("in" + seed, random);
      InputPlan plan = inputs.plan(3, "in" + seed);
      Dataset first = inputs.dataset(plan, Long.MAX_VALUE, 300);
      first.hold(new int[] {0, 1, 2});
      Dataset newOwner = inputs.dataset(plan, random.nextInt(2) * 1000, 300);
      Rows rows = new Rows();
      for (int call = 0; call < 60; call++) {
        int lane = random.nextInt(3);
        int epoch = random.nextInt(2);
        if (random.nextInt(5) == 0) {
          newOwner.hold(new int[] {random.nextInt(3)});
        }
        List<String> expected = inputs.epoch(first, lane, 7, epoch);
        int from = random.nextInt(expected.size() + 1);
        int to = from + random.nextInt(expected.size() - from + 1);
        newOwner.read(lane, first.survey(lane).blockRows().clone(), 7, epoch, from, to, rows);
        assertThat(Inputs.text(rows, plan.schema()))
            .as("seed %d", seed)
            .isEqualTo(expected.subList(from, to));
      }
    }
  }

  @Test
  public void seedAndEpochChangeTheOrder() throws IOException {
    inputs.write("a", Inputs.numbered(0, 100));
    Dataset dataset = inputs.dataset(inputs.plan(1, "a"));
    assertThat(
            List.of(
                inputs.epoch(dataset, 0, 0, 0),
                inputs.epoch(dataset, 0, 0, 1),
                inputs.epoch(dataset, 0, 1, 0)))
        .doesNotHaveDuplicates();
  }

  /** Checkpoints hold positions in this order, so changing it takes a new plan format. */
  @Test
  public void theOrderIsPinned() throws IOException {
    inputs.write("in/a", Inputs.numbered(0, 20));
    inputs.write("in/b.gz", Inputs.numbered(20, 26));
    List<String> rows = inputs.epoch(inputs.dataset(inputs.plan(2, "in"), 0, 64), 1, 42, 3);
    assertThat(String.join("", rows).replace(":1.0", "").replace("1.0", ""))
        .isEqualTo(" 17 15 2 10 5 6 9 16 11 1 25 23 21");
  }

  @Test
  public void filesOfVeryDifferentSizesGiveEvenLanes() throws IOException {
    for (String suffix : List.of(".txt", ".gz")) {
      inputs.write("in" + suffix + "/large" + suffix, Inputs.numbered(100, 260_100));
      inputs.write("in" + suffix + "/small" + suffix, Inputs.numbered(0, 100));
      IntSummaryStatistics rows = laneRows(inputs.plan(16, "in" + suffix));
      assertThat(rows.getSum()).isEqualTo(260_100);
      assertThat((double) rows.getMax()).isLessThan(1.1 * rows.getMin());
    }
  }

  @Test
  public void manySmallCompressedFilesAreSharedOutEvenlyAndEachIsReadByFewLanes()
      throws IOException {
    for (int file = 0; file < 300; file++) {
      inputs.write("in/" + file + ".gz", Inputs.numbered(1000, file % 2 == 0 ? 1100 : 1300));
    }
    InputPlan plan = inputs.plan(4, "in");
    inputs.conf.opens = 0;
    inputs.dataset(plan, Long.MAX_VALUE, plan.blockBytes()).survey(2);
    assertThat(inputs.conf.opens).isLessThan(100);
    IntSummaryStatistics rows = laneRows(plan);
    assertThat((double) rows.getMax()).isLessThan(1.1 * rows.getMin());
  }

  @Test
  public void compressedFilesOfOneRowDoNotPileUpInOneLane() throws IOException {
    for (int file = 0; file < 8; file++) {
      inputs.write("in/" + file + ".gz", "1 1:1\n");
    }
    assertThat(laneRows(inputs.plan(8, "in")).getMax()).isEqualTo(1);
  }

  @Test
  public void inputSortedByLabelGivesMixedBatches() throws IOException {
    inputs.write("a", "0 1:1\n".repeat(20_000) + "1 1:1\n".repeat(20_000));
    List<String> rows = inputs.epoch(inputs.dataset(inputs.plan(4, "a"), 0, 10_000), 3, 1, 0);
    for (int from = 0; from + 100 <= rows.size(); from += 100) {
      assertThat(Collections.frequency(rows.subList(from, from + 100), "1.0 1:1.0"))
          .isBetween(25, 75);
    }
  }

  @Test
  public void aPlanWithoutFilesHasEmptyLanes() throws IOException {
    assertThat(inputs.epoch(inputs.dataset(inputs.plan(2)), 1, 0, 0)).isEmpty();
  }

  @Test
  public void splitsOfHugeInputStayWithinABlockAndReachItsEnd() throws IOException {
    InputFile file = new InputFile("file:/huge", (1L << 48) + 12_345, 0, false);
    InputPlan empty = inputs.plan(16);
    InputPlan plan = new InputPlan(List.of(file), 16, empty.blockBytes(), empty.layout());
    SharePlanner.TrainingShares planned = new SharePlanner.TrainingShares(plan);
    List<Share> last = planned.split(15, planned.splitsPerLane - 1);
    assertThat(last.stream().mapToLong(range -> range.to() - range.from()).sum())
        .isBetween(4_000_000L, 4L << 20);
    assertThat(last.get(7).to()).isEqualTo(file.length());
  }

  private IntSummaryStatistics laneRows(InputPlan plan) throws IOException {
    Dataset dataset = inputs.dataset(plan);
    dataset.hold(IntStream.range(0, plan.lanes()).toArray());
    IntSummaryStatistics rows = new IntSummaryStatistics();
    for (int lane = 0; lane < plan.lanes(); lane++) {
      rows.accept(Arrays.stream(dataset.survey(lane).blockRows()).sum());
    }
    return rows;
  }

  private List<String> writeRandomFiles(String folder, Random random) throws IOException {
    List<String> rows = new ArrayList<>();
    for (int file = random.nextInt(6); file >= 0; file--) {
      String newline = random.nextBoolean() ? "\n" : "\r\n";
      StringBuilder text = new StringBuilder(random.nextInt(4) == 0 ? "\ufeff" : "");
      int count = (file == 0 ? 1 : 0) + random.nextInt(random.nextBoolean() ? 3 : 120);
      for (; count > 0; count--) {
        StringBuilder row = new StringBuilder().append((float) rows.size());
        long key = 0;
        for (int entry = random.nextInt(random.nextInt(20) == 0 ? 100 : 4); entry > 0; entry--) {
          key += 1 + random.nextLong(1L << random.nextInt(55));
          row.append(' ')
              .append(key)
              .append(':')
              .append(random.nextBoolean() ? 1f : random.nextFloat());
        }
        rows.add(row.toString());
        text.append(random.nextInt(10) == 0 ? newline + "# 1 2:3" + newline : "").append(row);
        text.append(count > 1 || random.nextBoolean() ? newline : "");
      }
      inputs.write(folder + "/" + file + (random.nextInt(3) == 0 ? ".gz" : ""), text.toString());
    }
    return rows;
  }
}
