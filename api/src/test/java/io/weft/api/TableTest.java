package io.weft.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.Test;

/** What a trainer may declare. */
public class TableTest {
  @Test
  public void widthsRunFromOneToTheLimitOfTheirKind() {
    assertThat(Table.sparse("w", 4096).width()).isEqualTo(4096);
    assertThat(Table.dense("w", 33_554_432).width()).isEqualTo(33_554_432);
    for (int width : new int[] {-1, 0, 4097}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Table.sparse("w", width))
          .withMessage("Table w is " + width + " wide; it must be from 1 to 4096.");
    }
    for (int width : new int[] {0, 33_554_433}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Table.dense("w", width))
          .withMessageContaining("from 1 to 33554432");
    }
  }

  @Test
  public void aMatrixKeepsItsShapeAndIsBoundedByItsProduct() {
    Table matrix = Table.dense("w", 3, 5).withInitialRange(1).withUpdate(Table.Update.SUMMED);
    assertThat(matrix.width()).isEqualTo(15);
    assertThat(matrix.shape()).containsExactly(3, 5);
    assertThat(Table.dense("w", 15).shape()).containsExactly(15);
    for (int[] shape : new int[][] {{0, 1}, {-2, -2}, {8192, 4097}, {65_537, 65_536}}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Table.dense("w", shape[0], shape[1]))
          .withMessageContaining("from 1 to 33554432 numbers");
    }
  }

  @Test
  public void aNameCannotClashWithTheOtherNamesInAModelFile() {
    for (String name : List.of("w", "Layer_2", "x".repeat(64))) {
      assertThat(Table.dense(name, 1).name()).isEqualTo(name);
    }
    for (String name :
        List.of("", "2w", "w.keys", "__metadata__", "a b", "é", "w\n", "x".repeat(65))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Table.sparse(name, 1))
          .withMessageContaining("\"" + name + "\" must be a letter");
    }
  }

  @Test
  public void theInitialRangeIsFiniteAndNotNegative() {
    for (float range : new float[] {-0.1f, Float.NaN, Float.POSITIVE_INFINITY}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Table.sparse("w", 1).withInitialRange(range))
          .withMessageContaining("initial range " + range);
    }
  }

  @Test
  public void aChangedTableIsACopyThatKeepsTheRest() {
    Table plain = Table.sparse("w", 8);
    for (Table changed :
        List.of(
            plain.withInitialRange(0.5f).withUpdate(Table.Update.SUMMED),
            plain.withUpdate(Table.Update.SUMMED).withInitialRange(0.5f))) {
      assertThat(changed).hasToString("w (sparse, width 8)");
      assertThat(changed.initialRange()).isEqualTo(0.5f);
      assertThat(changed.update()).isEqualTo(Table.Update.SUMMED);
    }
    assertThat(plain.initialRange()).isZero();
    assertThat(plain.update()).isEqualTo(Table.Update.PENALIZED);
  }

  @Test
  public void theColumnsThatFeedASparseTableAreASet() {
    assertThat(Table.sparse("w", 1).columns()).isEmpty();
    assertThat(Table.sparse("w", 1).fedBy(List.of("user", "ad", "user")).columns())
        .containsExactly("ad", "user");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Table.dense("w", 1).fedBy(List.of("ad")))
        .withMessageContaining("Table w is dense");
  }

  @Test
  public void anOptimizerHasAKnownNameAndARateThatAFloatCanHold() {
    for (String name : List.of("sgd", "adagrad", "ftrl", "adam")) {
      assertThat(new Table.Optimizer(name, 0.5).name()).isEqualTo(name);
    }
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Table.Optimizer("rmsprop", 0.5))
        .withMessageContaining("rmsprop");
    for (double rate : new double[] {0, -1, Double.NaN, 1e39}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> new Table.Optimizer("sgd", rate))
          .withMessageContaining("at the rate " + rate);
    }
  }

  @Test
  public void theDefaultPenaltysFactorIsFiniteAndAboveZero() {
    for (double factor : new double[] {0, -1, Double.NaN, Double.POSITIVE_INFINITY}) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Table.sparse("w", 1).withDefaultPenalty(factor))
          .withMessageContaining(factor + " times the default penalty");
    }
  }

  @Test
  public void columnsOptimizerAndPenaltyOutlastEveryOtherChange() {
    Table plain = Table.sparse("w", 8);
    Table.Optimizer adam = new Table.Optimizer("adam", 0.5);
    List<String> ad = List.of("ad");
    for (Table changed :
        List.of(
            plain
                .fedBy(ad)
                .withOptimizer(adam)
                .withDefaultPenalty(3)
                .withInitialRange(1)
                .withUpdate(Table.Update.SUMMED),
            plain
                .withUpdate(Table.Update.SUMMED)
                .withInitialRange(1)
                .withDefaultPenalty(3)
                .withOptimizer(adam)
                .fedBy(ad))) {
      assertThat(changed.columns()).isEqualTo(ad);
      assertThat(changed.optimizer()).contains(adam);
      assertThat(changed.defaultPenalty()).isEqualTo(3);
      assertThat(changed.initialRange()).isEqualTo(1);
      assertThat(changed.update()).isEqualTo(Table.Update.SUMMED);
    }
    assertThat(plain.optimizer()).isEmpty();
    assertThat(plain.defaultPenalty()).isEqualTo(1);
  }
}
