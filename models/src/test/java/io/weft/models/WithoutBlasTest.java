package io.weft.models;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.api.Batch;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.Test;

/** What works on a class path that lacks JavaCPP and OpenBLAS. */
public class WithoutBlasTest {
  @Test
  public void everyModelScoresOneRowAndOnlyThoseThatSaySoNeedBlasForMore() throws Exception {
    URL[] path =
        Stream.of(Batch.class, Model.class, Probe.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    try (URLClassLoader bare = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
      Supplier<?> probe =
          (Supplier<?>) bare.loadClass(Probe.class.getName()).getConstructor().newInstance();
      assertThat(probe.get())
          .isEqualTo(List.of("mlp", "deepfm", "kmeans", "pca"))
          .isEqualTo(Probe.NAMES.stream().filter(Model::needsBlas).toList());
    }
  }

  /** Lists the models that cannot score two rows. */
  public static final class Probe implements Supplier<List<String>> {
    static final List<String> NAMES =
        List.of("logistic", "linear", "softmax", "fm", "mlp", "deepfm", "kmeans", "pca");

    @Override
    public List<String> get() {
      List<String> needy = new ArrayList<>();
      float[] row = {1, 2, 3};
      for (String name : NAMES) {
        Model model = Model.load(name, Map.of(), new Shape(3, 1, 3, 3, 2, 0), null);
        TableValues weights = TableValues.random(model, 3, new Random(1));
        weights.scores(model, new MatrixBatch(row));
        try {
          weights.scores(model, new MatrixBatch(row, row));
        } catch (NoClassDefFoundError e) {
          needy.add(name);
        }
      }
      return needy;
    }
  }
}
