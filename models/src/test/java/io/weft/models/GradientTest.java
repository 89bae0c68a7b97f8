package io.weft.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.weft.api.Table;
import io.weft.api.Trainer;
import io.weft.models.network.Mlp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** Every gradient model, for each of its tasks, on dense and on sparse batches. */
@RunWith(Parameterized.class)
public class GradientTest {
  private static final int COLUMNS = 3;
  private static final float NUDGE = 1f / 256;

  private final Random random = new Random(1);
  private final Model model;
  private final Trainer trainer;
  private final float[][] x;
  private final MatrixBatch batch;
  private final TableValues weights;

  @Parameterized.Parameters(name = "{0} {1}, dense: {2}")
  public static List<Object[]> cases() {
    List<Object[]> cases = new ArrayList<>();
    for (boolean dense : new boolean[] {true, false}) {
      for (String name : List.of("logistic", "linear", "softmax")) {
        cases.add(new Object[] {name, Map.of(), dense});
      }
      for (String task : List.of("binary", "regression")) {
        cases.add(new Object[] {"fm", Map.of("task", task, "factors", "3"), dense});
        cases.add(
            new Object[] {"deepfm", Map.of("task", task, "factors", "2", "hidden", "5,3"), dense});
      }
      for (String task : List.of("binary", "multiclass", "regression")) {
        cases.add(new Object[] {"mlp", Map.of("task", task, "hidden", "5"), dense});
        cases.add(new Object[] {"mlp", Map.of("task", task, "hidden", "7,5,3"), dense});
      }
    }
    return cases;
  }

  public GradientTest(String name, Map<String, String> params, boolean dense) {
    x = new float[9][dense ? 7 : 60];
    model = Model.load(name, params, new Shape(4, COLUMNS, x[0].length, 4, 1, 0), null);
    trainer = (Trainer) model.learner();
    // Row 0 has no entries.
    for (int row = 1; row < x.length; row++) {
      for (int entry = 0; entry < 4; entry++) {
        x[row][random.nextInt(x[row].length)] = (float) random.nextGaussian();
      }
    }
    batch = new MatrixBatch(COLUMNS, x);
    assertThat(Mlp.isDense(batch)).isEqualTo(dense);
    for (int row = 0; row < x.length; row++) {
      batch.weights[row] = row == 1 ? 0 : 2 * random.nextFloat();
      batch.labels[row] =
          switch (trainer.target()) {
            case BINARY -> random.nextInt(2);
            case MULTICLASS -> random.nextInt(4);
            default -> (float) random.nextGaussian();
          };
    }
    weights = TableValues.random(model, batch.slots(), random);
  }

  @Test
  public void theGradientIsTheSlopeOfTheLoss() {
    TableValues gradient = gradient();
    for (Table table : model.tables()) {
      float[] slopes = gradient.get(table.name());
      assertThat(slopes).as(table.name()).isNotEqualTo(new float[slopes.length]);
      for (int i = 0; i < slopes.length; i++) {
        // A nudge may cross a kink of ReLU, which the shorter one then stays clear of.
        double miss =
            Math.min(
                Math.abs(slope(table, i, NUDGE) - slopes[i]),
                Math.abs(slope(table, i, NUDGE / 8) - slopes[i]));
        assertThat(miss).as("%s[%s]", table.name(), i).isLessThan(1e-3 * (1 + Math.abs(slopes[i])));
      }
    }
  }

  @Test
  public void theLossIsTheTextbooksForThePredictedScores() {
    float[] scores = weights.scores(model, batch);
    double expected = 0;
    for (int row = 0; row < batch.rows(); row++) {
      float label = batch.label(row);
      int at = row * trainer.scoresPerRow();
      expected +=
          batch.weight(row)
              * switch (trainer.target()) {
                case BINARY -> Math.log1p(Math.exp(label == 1 ? -scores[at] : scores[at]));
                case MULTICLASS ->
                    Math.log(
                            IntStream.range(at, at + 4).mapToDouble(j -> Math.exp(scores[j])).sum())
                        - scores[at + (int) label];
                default -> Math.pow(scores[at] - label, 2) / 2;
              };
    }
    assertThat(loss()).isCloseTo(expected, within(1e-4));
  }

  @Test
  public void aRowScoresAloneAsItDoesInABatch() {
    float[] together = weights.scores(model, batch);
    int width = trainer.scoresPerRow();
    for (int row = 0; row < x.length; row++) {
      assertThat(weights.scores(model, new MatrixBatch(COLUMNS, x[row])))
          .containsExactly(
              Arrays.copyOfRange(together, row * width, (row + 1) * width), within(1e-5f));
    }
  }

  @Test
  public void anEarlierBatchLeavesNoTrace() {
    TableValues first = gradient();
    float[][] other = new float[20][batch.slots()];
    Stream.of(other).forEach(row -> Arrays.fill(row, Float.NaN));
    trainer.gradient(
        new MatrixBatch(COLUMNS, other), weights, new TableValues(model, batch.slots()));
    TableValues second = gradient();
    for (Table table : model.tables()) {
      assertThat(second.of(table)).containsExactly(first.of(table));
    }
  }

  @Test
  public void aNanInAnyTableShowsInTheLossAndTheScores() {
    for (Table table : model.tables()) {
      float[] sound = weights.of(table).clone();
      Arrays.fill(weights.of(table), Float.NaN);
      assertThat(loss()).as(table.name()).isNaN();
      assertThat(weights.scores(model, new MatrixBatch(COLUMNS, x[2]))[0]).as(table.name()).isNaN();
      weights.with(table.name(), sound);
    }
  }

  private TableValues gradient() {
    TableValues gradient = new TableValues(model, batch.slots());
    trainer.gradient(batch, weights, gradient);
    return gradient;
  }

  private double loss() {
    return trainer.gradient(batch, weights, new TableValues(model, batch.slots()));
  }

  private double slope(Table table, int i, float nudge) {
    float[] numbers = weights.of(table);
    float was = numbers[i];
    numbers[i] = was + nudge;
    double above = loss();
    numbers[i] = was - nudge;
    double below = loss();
    numbers[i] = was;
    return (above - below) / (2 * nudge);
  }
}
