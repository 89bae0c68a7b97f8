package io.weft.client.job;

import io.weft.api.Target;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Features;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.engine.boost.BoostedTrees;
import io.weft.engine.boost.XgBoostErrors;
import io.weft.models.Shape;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Array;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Weft's defaults for XGBoost, and the checks of its parameters before submission. */
final class BoostingParams {
  private static final Logger LOG = LoggerFactory.getLogger(BoostingParams.class);

  /** Each pair is two names of one parameter. */
  private static final Map<String, String> ALIASES =
      Map.of(
          "eta",
          "learning_rate",
          "gamma",
          "min_split_loss",
          "lambda",
          "reg_lambda",
          "alpha",
          "reg_alpha");

  private static final List<String> DROPOUT = List.of("rate_drop", "one_drop");
  private static final List<String> CONSTRAINTS =
      List.of("monotone_constraints", "interaction_constraints");

  private BoostingParams() {}

  /**
   * Whether each round changes the weights of earlier trees, so that no earlier round can be
   * published.
   */
  static boolean dropsTrees(Settings settings) {
    Map<String, String> params = settings.pairs(Options.PARAM);
    return "dart".equals(params.get("booster")) || DROPOUT.stream().anyMatch(params::containsKey);
  }

  /** Fills in the defaults. {@code ownRounds} is whether the user chose the number of rounds. */
  static Settings withDefaults(Settings given, Target target, boolean ownRounds) {
    Map<String, String> params = given.pairs(Options.PARAM);
    Settings settings = given;
    if (!ownRounds && !given.has(Options.LEARNING_RATE) && !has(params, "eta")) {
      settings = settings.with(Options.LEARNING_RATE, "0.1");
    }
    // A split that may pick any half of many categories learns their noise.
    Map<String, String> defaults = new TreeMap<>(Map.of("max_cat_threshold", "4"));
    if (target.hasClasses()) {
      // A leaf with a few rows of a rare class has almost no curvature, and would take a huge step.
      defaults.put("max_delta_step", "1");
    }
    if (!ownRounds) {
      // These learn more slowly, so they suit only a job that has rounds to spare.
      defaults.putAll(Map.of("lambda", "10", "colsample_bytree", "0.7"));
    }
    for (Map.Entry<String, String> param : defaults.entrySet()) {
      settings =
          has(params, param.getKey())
              ? settings
              : settings.withPair(Options.PARAM, param.getKey(), param.getValue());
    }
    // Constraints name the columns by their places, and would not bind any further features.
    if (CONSTRAINTS.stream().anyMatch(params::containsKey) && !given.has(Options.FEATURES)) {
      settings = settings.with(Options.FEATURES, Features.PLAIN.toString());
    }
    return settings;
  }

  /** Refuses what XGBoost takes in one process, but cannot do in a job. */
  static void check(Settings settings) {
    Map<String, String> params = settings.pairs(Options.PARAM);
    ALIASES.forEach(
        (name, alias) ->
            refuseIf(
                params.containsKey(name) && params.containsKey(alias),
                "%s and %s are one parameter. Keep one".formatted(name, alias)));
    refuseIf(
        settings.has(Options.LEARNING_RATE)
            && has(params, "eta")
            && !settings.has(Options.INIT_MODEL),
        "eta is the same as --learning-rate. Keep one");
    refuseIf(
        "exact".equals(params.get("tree_method")),
        "tree_method=exact cannot train on several workers. Use hist or approx");
    refuseIf(
        "gblinear".equals(params.get("booster")),
        "booster=gblinear grows no trees. Use --model logistic, linear or softmax");
    refuseIf(
        params.getOrDefault("quantile_alpha", "").contains(","),
        "quantile_alpha has several values, and a model predicts one number. Run a job for each");
    refuseIf(
        dropsTrees(settings) && settings.get(Options.PATIENCE) > 0,
        "booster=dart changes earlier trees, so it cannot stop early. Leave --patience out");
  }

  /**
   * Has XGBoost itself boost a round on a few rows, since only it knows which values it takes. On a
   * machine that cannot load its library the check is left to the workers.
   *
   * @param features as many as a constraint may name
   */
  static void tryOut(File jar, Settings settings, int features) throws IOException {
    Map<String, Object> params =
        new BoostedTrees(settings.pairs(Options.PARAM), Shape.UNKNOWN).params();
    params.put("verbosity", params.getOrDefault("verbosity", "0"));
    float[] labels = {1, 0, 1, 0};
    if (String.valueOf(params.get("objective")).matches("reg:(gamma|squaredlogerror|tweedie)")) {
      Arrays.fill(labels, 1);
    }
    try (URLClassLoader loader =
        new URLClassLoader(
            new URL[] {jar.toURI().toURL()}, BoostingParams.class.getClassLoader())) {
      Class<?> matrix = loader.loadClass("ml.dmlc.xgboost4j.java.DMatrix");
      Object rows =
          matrix
              .getConstructor(float[].class, int.class, int.class, float.class)
              .newInstance(new float[labels.length * features], labels.length, features, Float.NaN);
      matrix.getMethod("setLabel", float[].class).invoke(rows, (Object) labels);
      Class<?> objective = loader.loadClass("ml.dmlc.xgboost4j.java.IObjective");
      Class<?> evaluation = loader.loadClass("ml.dmlc.xgboost4j.java.IEvaluation");
      Object booster =
          loader
              .loadClass("ml.dmlc.xgboost4j.java.XGBoost")
              .getMethod("train", matrix, Map.class, int.class, Map.class, objective, evaluation)
              .invoke(null, rows, params, 1, Map.of(), null, null);
      Object all = Array.newInstance(matrix, 1);
      Array.set(all, 0, rows);
      booster
          .getClass()
          .getMethod("evalSet", all.getClass(), String[].class, int.class)
          .invoke(booster, all, new String[] {"rows"}, 0);
    } catch (ReflectiveOperationException | LinkageError e) {
      if (e.getCause() instanceof Exception said
          && said.getClass().getSimpleName().equals("XGBoostError")) {
        throw new BadSettingException(
            "XGBoost refuses these --param values: " + XgBoostErrors.brief(said));
      }
      LOG.debug("XGBoost cannot run here, so its parameters are not tried out.", e);
    }
  }

  private static boolean has(Map<String, String> params, String name) {
    return params.containsKey(name) || params.containsKey(ALIASES.getOrDefault(name, name));
  }

  private static void refuseIf(boolean wrong, String why) {
    if (wrong) {
      throw new BadSettingException("--param " + why + ".");
    }
  }
}
