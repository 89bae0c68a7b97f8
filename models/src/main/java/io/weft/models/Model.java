package io.weft.models;

import io.weft.api.Learner;
import io.weft.api.PassTrainer;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.api.Trainer;
import io.weft.models.cluster.KMeans;
import io.weft.models.gpu.GpuFault;
import io.weft.models.linear.Fm;
import io.weft.models.linear.LinearModel;
import io.weft.models.linear.Loss;
import io.weft.models.network.DeepFm;
import io.weft.models.network.Mlp;
import io.weft.models.pca.Pca;
import java.lang.reflect.InvocationTargetException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * What {@code --model} and {@code --param} name: a {@link Trainer} or a {@link PassTrainer}, with
 * the tables that it declared.
 *
 * <p>{@link #load} is the one way to make a model, built in or a user's, and it checks what the
 * learner declares. The client calls it to refuse a bad job before submission, and each task calls
 * it again with the input's real shape. A learner reuses its arrays, so it is for one thread at a
 * time.
 */
public record Model(Learner learner, List<Table> tables) {
  private static final Map<String, Supplier<Learner>> BUILT_IN =
      Map.of(
          "logistic", () -> new LinearModel(Loss.LOGISTIC),
          "linear", () -> new LinearModel(Loss.SQUARED),
          "softmax", () -> new LinearModel(Loss.SOFTMAX),
          "fm", Fm::new,
          "mlp", Mlp::new,
          "deepfm", DeepFm::new,
          "kmeans", KMeans::new,
          "pca", Pca::new);

  /**
   * A built-in model that the engine makes, and not this class. Its name is here only to be listed
   * in an error message.
   */
  private static final String BOOSTER = "xgboost";

  private static final Set<String> WITH_BLAS = Set.of("mlp", "deepfm", "kmeans", "pca");
  private static final List<String> DEFAULTABLE =
      List.of("epochs", "batch-size", "optimizer", "learning-rate", "l1", "l2");

  /** Whether the name is one of Weft's own models, and no class of a user's. */
  public static boolean isBuiltIn(String name) {
    return BUILT_IN.containsKey(name) || name.equals(BOOSTER);
  }

  /** Whether the model needs OpenBLAS to train, or to score more than one row at a time. */
  public static boolean needsBlas(String name) {
    return WITH_BLAS.contains(name);
  }

  /**
   * Makes a new instance of the learner.
   *
   * @throws BadModelException if there is no such model, or it does not take these parameters or
   *     input of this shape
   */
  public static Model load(
      String name, Map<String, String> params, Shape shape, ClassLoader loader) {
    Supplier<Learner> builtIn = BUILT_IN.get(name);
    Learner learner = builtIn == null ? instantiate(name, loader) : builtIn.get();
    Params setup = new Params(params, shape);
    List<Table> tables = callLearner(name, "tables", () -> List.copyOf(learner.tables(setup)));
    setup.requireAllRead(name);
    checkTables(name, learner, tables);
    checkScores(name, learner, shape);
    for (String option :
        callLearner(name, "defaults", () -> new TreeSet<>(learner.defaults().keySet()))) {
      if (!DEFAULTABLE.contains(option)) {
        throw new BadModelException(
            "--model %s gives a default for %s. It may give them for %s."
                .formatted(name, option, String.join(", ", DEFAULTABLE)));
      }
    }
    return new Model(learner, tables);
  }

  /** Calls what may be a user's code, and words its failure for the user. */
  private static <T> T callLearner(String name, String method, Supplier<T> call) {
    try {
      return Objects.requireNonNull(call.get(), "it returned null");
    } catch (GpuFault e) {
      throw e;
    } catch (IllegalArgumentException e) {
      throw new BadModelException("--model %s: %s".formatted(name, e.getMessage()), e);
    } catch (RuntimeException | LinkageError e) {
      throw new BadModelException("--model %s failed in %s(): %s".formatted(name, method, e), e);
    }
  }

  private static void checkTables(String name, Learner learner, List<Table> tables) {
    if (tables.isEmpty()) {
      throw new BadModelException("--model %s declares no table.".formatted(name));
    }
    Set<String> names = new HashSet<>();
    for (Table table : tables) {
      if (!names.add(table.name())) {
        throw new BadModelException(
            "--model %s declares two tables named %s.".formatted(name, table.name()));
      }
      if (table.isSparse() && learner instanceof PassTrainer) {
        throw new BadModelException(
            "--model %s declares the sparse table %s. A PassTrainer's tables must be dense."
                .formatted(name, table.name()));
      }
    }
  }

  private static void checkScores(String name, Learner learner, Shape shape) {
    Target target = callLearner(name, "target", learner::target);
    int scores = callLearner(name, "scoresPerRow", learner::scoresPerRow);
    int needed =
        switch (target) {
          case BINARY, REGRESSION -> 1;
          case MULTICLASS -> shape.classes();
          case CLUSTER, PROJECTION -> 2;
        };
    boolean open = target == Target.PROJECTION;
    if (open ? scores < needed : scores != needed) {
      throw new BadModelException(
          "--model %s has a scoresPerRow() of %s. Its target, %s, needs %s%s."
              .formatted(name, scores, target, needed, open ? " or more" : ""));
    }
  }

  private static Learner instantiate(String name, ClassLoader loader) {
    try {
      Class<?> type = Class.forName(name, true, loader);
      if (Trainer.class.isAssignableFrom(type) == PassTrainer.class.isAssignableFrom(type)) {
        throw new BadModelException(
            "--model %s must implement either %s or %s."
                .formatted(name, Trainer.class.getName(), PassTrainer.class.getName()));
      }
      return type.asSubclass(Learner.class).getConstructor().newInstance();
    } catch (ClassNotFoundException e) {
      Set<String> names = new TreeSet<>(BUILT_IN.keySet());
      names.add(BOOSTER);
      throw new BadModelException(
          "--model %s is neither a built-in model (%s) nor a class in --jars."
              .formatted(name, String.join(", ", names)),
          e);
    } catch (InvocationTargetException | ExceptionInInitializerError e) {
      throw new BadModelException(
          "--model %s failed while it was being made: %s".formatted(name, e.getCause()), e);
    } catch (ReflectiveOperationException e) {
      throw new BadModelException(
          "--model %s must be a public class with a public constructor that takes no arguments."
              .formatted(name),
          e);
    } catch (LinkageError e) {
      throw new BadModelException(
          "--model %s cannot be loaded: %s. Compile it for Java 17 and add what it needs to --jars."
              .formatted(name, e),
          e);
    }
  }
}
