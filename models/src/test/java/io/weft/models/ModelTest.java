package io.weft.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.api.Batch;
import io.weft.api.PassTrainer;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.api.Trainer;
import io.weft.api.Values;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.Test;

/** From a name and parameters to a trainer, or to a reason why not. */
public class ModelTest {
  @Test
  public void logisticHasPenalizedWeightsAndAFreeBias() {
    Model model = load("logistic", Map.of());
    assertThat(model.learner().target()).isEqualTo(Target.BINARY);
    assertThat(model.tables())
        .extracting(table -> table + " " + table.update())
        .containsExactly(
            "weights (sparse, width 1) PENALIZED", "bias (dense, width 1) UNPENALIZED");
  }

  @Test
  public void parametersReachTheTrainerAndOthersFallBack() {
    Table given =
        load(Tunable.class.getName(), Map.of("name", "v", "rank", " 8 ", "range", "25e-2"))
            .tables()
            .get(0);
    assertThat(given).hasToString("v (sparse, width 8)");
    assertThat(given.initialRange()).isEqualTo(0.25f);

    Table fallen = load(Tunable.class.getName(), Map.of()).tables().get(0);
    assertThat(fallen).hasToString("w (sparse, width 4)");
    assertThat(fallen.initialRange()).isEqualTo(0.5f);
  }

  @Test
  public void aMisspelledParameterIsRefusedWithTheRealOnes() {
    refusal(Tunable.class.getName(), Map.of("rnak", "8"))
        .hasMessageEndingWith("has no parameter rnak. It takes name, range, rank.");
    refusal("logistic", Map.of("rank", "8")).hasMessageEndingWith("It takes none.");
  }

  @Test
  public void aParameterOfTheWrongKindIsRefused() {
    for (String rank : List.of("", "2.5", "eight", "3000000000")) {
      refusal(Tunable.class.getName(), Map.of("rank", rank))
          .hasMessageEndingWith("--param rank is \"" + rank + "\". It must be a whole number.");
    }
    for (String range : List.of("", "NaN", "Infinity", "1e999", "0,5", "1f", "0x1p3")) {
      refusal(Tunable.class.getName(), Map.of("range", range))
          .hasMessageEndingWith("--param range is \"" + range + "\". It must be a number.");
    }
    refusal(Tunable.class.getName(), Map.of("rank", "0")).hasMessageContaining("Table w is 0 wide");
  }

  @Test
  public void aClassThatCannotBeMadeIsRefusedWithTheReason() {
    refusal("logistik", Map.of())
        .hasMessageContainingAll("neither a built-in model", "logistic", "xgboost", "--jars");
    refusal("java.lang.String", Map.of())
        .hasMessageContaining(
            "must implement either io.weft.api.Trainer or io.weft.api.PassTrainer");
    refusal(Idle.class).hasMessageContaining("public constructor that takes no arguments");
    refusal(NeedsArgument.class).hasMessageContaining("public constructor that takes no arguments");
    refusal(FailsToConstruct.class)
        .hasMessageContainingAll("while it was being made", "no licence");
    refusal(FailsToInitialize.class).hasMessageContainingAll("while it was being made", "\"many\"");
  }

  @Test
  public void aClassForANewerJavaIsRefusedWithAdvice() {
    ClassLoader loader =
        new ClassLoader() {
          @Override
          protected Class<?> findClass(String name) {
            throw new UnsupportedClassVersionError("class file version 65.0");
          }
        };
    assertThatThrownBy(() -> Model.load("my.Trainer", Map.of(), Shape.UNKNOWN, loader))
        .isInstanceOf(BadModelException.class)
        .hasMessageContainingAll("65.0", "Compile it for Java 17");
  }

  @Test
  public void tablesMustBeSomeAndDistinct() {
    refusal(NoTables.class).hasMessageEndingWith("declares no table.");
    refusal(Twins.class).hasMessageEndingWith("declares two tables named w.");
    refusal(LacksALibrary.class).hasMessageContainingAll("failed in tables()", "org/blas/Blas");
  }

  @Test
  public void aPassTrainersTablesMustBeDense() {
    assertThat(load(InPasses.class.getName(), Map.of()).learner()).isInstanceOf(PassTrainer.class);
    refusal(InPasses.class.getName(), Map.of("kind", "sparse"))
        .hasMessageContaining("must be dense");
  }

  @Test
  public void scoresMustFitTheTarget() {
    Map.of("BINARY", "2", "REGRESSION", "0", "MULTICLASS", "3", "CLUSTER", "1", "PROJECTION", "1")
        .forEach(
            (target, scores) ->
                refusal(InPasses.class.getName(), Map.of("target", target, "scores", scores))
                    .hasMessageContainingAll("scoresPerRow() of " + scores, target));
  }

  @Test
  public void onlyLearningOptionsMayHaveDefaults() {
    refusal(InPasses.class.getName(), Map.of("option", "workers"))
        .hasMessageContainingAll("a default for workers", "learning-rate");
  }

  private static Model load(String name, Map<String, String> params) {
    return Model.load(name, params, Shape.UNKNOWN, ModelTest.class.getClassLoader());
  }

  private static AbstractThrowableAssert<?, ?> refusal(Class<?> type) {
    return refusal(type.getName(), Map.of());
  }

  private static AbstractThrowableAssert<?, ?> refusal(String name, Map<String, String> params) {
    return assertThatThrownBy(() -> load(name, params))
        .isInstanceOf(BadModelException.class)
        .hasMessageStartingWith("--model " + name);
  }

  public abstract static class Idle implements Trainer {
    @Override
    public Target target() {
      return Target.REGRESSION;
    }

    @Override
    public List<Table> tables(Setup setup) {
      return List.of();
    }

    @Override
    public double gradient(Batch batch, Values weights, Values gradient) {
      return 0;
    }

    @Override
    public void predict(Batch batch, Values weights, float[] scores) {}
  }

  public static final class Tunable extends Idle {
    @Override
    public List<Table> tables(Setup setup) {
      return List.of(
          Table.sparse(setup.text("name", "w"), setup.integer("rank", 4))
              .withInitialRange((float) setup.number("range", 0.5)));
    }
  }

  public static final class InPasses implements PassTrainer {
    private Target target;
    private int scores;
    private String option;

    @Override
    public List<Table> tables(Setup setup) {
      target = Target.valueOf(setup.text("target", "PROJECTION"));
      scores = setup.integer("scores", 5);
      option = setup.text("option", "epochs");
      return List.of(
          setup.text("kind", "").equals("sparse") ? Table.sparse("w", 1) : Table.dense("w", 1));
    }

    @Override
    public Target target() {
      return target;
    }

    @Override
    public int scoresPerRow() {
      return scores;
    }

    @Override
    public Map<String, String> defaults() {
      return Map.of(option, "1");
    }

    @Override
    public double[] scan(double[] state, Iterable<Batch> lane, RandomGenerator random) {
      return state;
    }

    @Override
    public Merged merge(double[] state, List<double[]> values, RandomGenerator random) {
      return new Merged(state, 0, true);
    }

    @Override
    public void finish(double[] state, Values weights) {}

    @Override
    public void predict(Batch batch, Values weights, float[] scores) {}
  }

  public static final class NoTables extends Idle {}

  public static final class Twins extends Idle {
    @Override
    public List<Table> tables(Setup setup) {
      return List.of(Table.sparse("w", 1), Table.dense("w", 2));
    }
  }

  public static final class LacksALibrary extends Idle {
    @Override
    public List<Table> tables(Setup setup) {
      throw new NoClassDefFoundError("org/blas/Blas");
    }
  }

  public static final class NeedsArgument extends Idle {
    public NeedsArgument(int rank) {}
  }

  public static final class FailsToConstruct extends Idle {
    public FailsToConstruct() {
      throw new IllegalStateException("no licence");
    }
  }

  public static final class FailsToInitialize extends Idle {
    static final int RANK = Integer.parseInt("many");
  }
}
