package io.weft.engine.boost;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import io.weft.api.Batch;
import io.weft.api.Setup;
import io.weft.api.Table;
import io.weft.api.Target;
import io.weft.api.Values;
import io.weft.core.HumanReadable;
import io.weft.core.net.Ports;
import io.weft.engine.worker.WorkerContext;
import io.weft.models.BadModelException;
import io.weft.models.Shape;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** {@code --model xgboost}. Its parameters are XGBoost's own, and its weights are a booster. */
public final class BoostedTrees implements BoostingLearner {
  public static final String NAME = "xgboost";

  /**
   * The number of features is limited because XGBoost keeps some state for every index up to the
   * highest.
   */
  private static final int MAX_FEATURES = 1 << 20;

  private static final String OBJECTIVE = "objective";

  /**
   * The parameters that are accepted. XGBoost itself only warns of an unknown name, which would
   * hide a misspelling.
   */
  private static final Set<String> KNOWN =
      new TreeSet<>(
          Splitter.on(' ')
              .splitToList(
                  "objective booster eta learning_rate gamma min_split_loss max_depth"
                      + " min_child_weight max_delta_step subsample sampling_method"
                      + " colsample_bytree colsample_bylevel colsample_bynode lambda reg_lambda"
                      + " alpha reg_alpha tree_method scale_pos_weight grow_policy max_leaves"
                      + " max_bin num_parallel_tree monotone_constraints interaction_constraints"
                      + " max_cat_to_onehot max_cat_threshold base_score eval_metric seed verbosity"
                      + " tweedie_variance_power huber_slope quantile_alpha sample_type"
                      + " normalize_type rate_drop one_drop skip_drop"));

  private final Map<String, Object> params = new TreeMap<>();
  private final Target target;
  private final Shape shape;
  private @Nullable Forest forest;

  /** Throws {@link BadModelException} for parameters or a shape that will not do. */
  public BoostedTrees(Map<String, String> given, Shape shape) {
    for (String name : given.keySet()) {
      if (!KNOWN.contains(name)) {
        throw new BadModelException(
            "--model xgboost has no parameter %s. Give the rounds as --epochs; it takes %s."
                .formatted(name, String.join(", ", KNOWN)));
      }
    }
    if (shape.features() > MAX_FEATURES) {
      throw new BadModelException(
          "The input has indices up to %s, and --model xgboost takes them below %s. Number the features anew."
              .formatted(
                  HumanReadable.number(shape.features() - 1), HumanReadable.number(MAX_FEATURES)));
    }
    this.shape = shape;
    String objective = given.getOrDefault(OBJECTIVE, "binary:logistic");
    target = targetOf(objective);
    params.putAll(given);
    params.put(OBJECTIVE, objective);
    params.put("nthread", shape.threads());
    if (target == Target.MULTICLASS) {
      params.put("num_class", shape.classes());
      // Otherwise each class gets an intercept of its own, which XGBoost before 3.1 cannot read.
      params.putIfAbsent("base_score", 0.5);
    }
  }

  @Override
  public Optional<Tracker> startTracker(
      int workers, String address, Ports ports, Duration timeout) {
    return XgBoostGroup.startTracker(workers, address, ports, timeout);
  }

  @Override
  public Runnable boost(
      WorkerContext context, BoostingSession session, Iterable<Batch> rows, byte[] start) {
    return new XgBoostGroup(context, session, this, rows).start(start);
  }

  @Override
  public void restore(byte[] booster) {
    forest = new Forest(booster, shape.threads());
  }

  @Override
  public byte[] toSave(byte[] booster, int roundsLeftOut) {
    return SavedBooster.of(booster, roundsLeftOut);
  }

  @Override
  public Target target() {
    return target;
  }

  @Override
  public List<Table> tables(Setup setup) {
    return List.of();
  }

  @Override
  public int scoresPerRow() {
    return target == Target.MULTICLASS ? shape.classes() : 1;
  }

  @Override
  public void predict(Batch batch, Values weights, float[] scores) {
    requireNonNull(forest).predict(batch, features(), target.hasClasses(), scoresPerRow(), scores);
  }

  public Map<String, Object> params() {
    return params;
  }

  /** The number of features, but at least one, which XGBoost insists on. */
  int features() {
    return (int) Math.max(1, shape.features());
  }

  private static Target targetOf(String objective) {
    if (objective.equals("binary:logistic")) {
      return Target.BINARY;
    }
    if (objective.equals("multi:softprob") || objective.equals("multi:softmax")) {
      return Target.MULTICLASS;
    }
    if (objective.startsWith("reg:") || objective.equals("count:poisson")) {
      return Target.REGRESSION;
    }
    throw new BadModelException(
        "--param objective is \"%s\". It must be binary:logistic, multi:softprob, count:poisson or one of XGBoost's reg: objectives."
            .formatted(objective));
  }
}
