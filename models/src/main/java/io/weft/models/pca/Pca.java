package io.weft.models.pca;

import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.api.Values;
import io.weft.models.common.Blas;
import io.weft.models.common.FeatureSpace;
import io.weft.models.common.ScratchMatrix;
import io.weft.models.common.SizeParams;
import io.weft.models.gpu.DenseModel;
import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Principal components, exactly: one pass gathers the covariance, whose eigenvectors they are. */
@SuppressWarnings("NullAway.Init")
public final class Pca extends DenseModel {
  /**
   * The features are limited because each lane sends the aggregator half of a features-by-features
   * matrix.
   */
  private static final int MAX_FEATURES = 1024;

  private final ScratchMatrix centred = new ScratchMatrix();
  private final ScratchMatrix projected = new ScratchMatrix();
  private int count;
  private FeatureSpace space;
  private Table mean;
  private Table components;
  private Table variances;
  private Blas blas;

  @Override
  public Target target() {
    return Target.PROJECTION;
  }

  @Override
  public int scoresPerRow() {
    return count + 1;
  }

  @Override
  public Map<String, String> defaults() {
    return Map.of("epochs", "1");
  }

  @Override
  public List<Table> tables(Setup setup) {
    long features = setup.features();
    count = SizeParams.count(setup, "components", features == 1 ? 1 : 2, MAX_FEATURES);
    if (features > MAX_FEATURES) {
      throw new IllegalArgumentException(
          "The input has %s features. There may be at most %s.".formatted(features, MAX_FEATURES));
    }
    if (features > 0 && count > features) {
      throw new IllegalArgumentException(
          "--param components is %s. It may be at most the number of features, %s."
              .formatted(count, features));
    }
    space = new FeatureSpace((int) Math.max(count, features));
    mean = Table.dense("mean", space.size());
    components = Table.dense("components", count, space.size());
    variances = Table.dense("variances", count);
    blas = new Blas(setup.threads());
    chooseDevice(setup);
    return List.of(mean, components, variances);
  }

  @Override
  public double[] scan(double[] state, Iterable<Batch> lane, RandomGenerator random) {
    return CovarianceAccumulator.of(lane, space, products()).pack();
  }

  /** The state is the three tables, one after another; or empty, if the rows were too few. */
  @Override
  public Merged merge(double[] state, List<double[]> values, RandomGenerator random) {
    CovarianceAccumulator moments = new CovarianceAccumulator(space.size());
    values.forEach(moments::merge);
    if (moments.rows() < 2) {
      return new Merged(new double[0], 0, true);
    }
    EigenDecomposition eigen = EigenDecomposition.of(moments.covariance());
    // Rounding can make a variance of zero slightly negative.
    double[] eigenvalues = Arrays.stream(eigen.values()).map(value -> Math.max(value, 0)).toArray();
    List<Integer> order =
        IntStream.range(0, eigenvalues.length)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> -eigenvalues[i]))
            .toList();
    DoubleBuffer result = DoubleBuffer.allocate(mean.width() + components.width() + count);
    result.put(moments.mean());
    order.subList(0, count).forEach(i -> result.put(withFixedSign(eigen.vectors()[i])));
    order.subList(0, count).forEach(i -> result.put(eigenvalues[i]));
    double lost =
        IntStream.range(0, eigenvalues.length)
            .mapToDouble(i -> (i < count ? 0 : 1) * eigenvalues[order.get(i)])
            .sum();
    return new Merged(
        result.array(), lost * moments.weight() * (moments.rows() - 1) / moments.rows(), true);
  }

  @Override
  public void finish(double[] state, Values weights) {
    if (state.length == 0) {
      throw new IllegalArgumentException("pca needs a pass over two rows with a weight above 0.");
    }
    int at = 0;
    for (Table table : List.of(mean, components, variances)) {
      float[] numbers = weights.of(table);
      for (int j = 0; j < table.width(); j++) {
        numbers[j] = (float) state[at++];
      }
    }
  }

  @Override
  public void predict(Batch batch, Values weights, float[] scores) {
    int rows = batch.rows();
    int size = space.size();
    float[] centre = weights.of(mean);
    float[] x = centred.zeros(rows, size);
    double[] point = new double[size];
    for (int row = 0; row < rows; row++) {
      Arrays.fill(point, 0);
      space.add(batch, row, 1, point, 0);
      for (int j = 0; j < size; j++) {
        x[row * size + j] = (float) (point[j] - centre[j]);
      }
    }
    float[] z = projected.zeros(rows, count);
    blas.addTimesTranspose(rows, count, size, x, weights.of(components), z);
    for (int row = 0; row < rows; row++) {
      for (int c = 0; c < count; c++) {
        scores[row * (count + 1) + c] = z[row * count + c];
        z[row * count + c] *= -1;
      }
    }
    // Leaves in x what the components do not explain. The shorter way to the distance, |x|² - |z|²,
    // would lose its precision where the fit is good.
    blas.addProduct(rows, size, count, z, weights.of(components), x);
    for (int row = 0; row < rows; row++) {
      double distance = space.distanceOutside(batch, row);
      for (int at = row * size; at < (row + 1) * size; at++) {
        distance += (double) x[at] * x[at];
      }
      scores[row * (count + 1) + count] = (float) distance;
    }
  }

  /** The vector or its opposite, whichever has its largest number positive. */
  private static double[] withFixedSign(double[] vector) {
    double largest = Arrays.stream(vector).reduce(0, (a, b) -> Math.abs(b) > Math.abs(a) ? b : a);
    return Arrays.stream(vector).map(number -> largest < 0 ? -number : number).toArray();
  }
}
