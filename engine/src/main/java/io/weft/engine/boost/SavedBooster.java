package io.weft.engine.boost;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes the booster that is saved from the one that was trained. XGBoost's Java API can do neither
 * edit.
 */
final class SavedBooster {
  private SavedBooster() {}

  static byte[] of(byte[] trained, int roundsLeftOut) {
    Object booster = Ubjson.read(ByteBuffer.wrap(trained));
    Map<String, Object> learner = member(booster, "learner");
    if (roundsLeftOut > 0) {
      dropLastRounds(member(member(learner, "gradient_booster"), "model"), roundsLeftOut);
    }
    useOneIntercept(member(learner, "learner_model_param"));
    ByteArrayDataOutput out = ByteStreams.newDataOutput(trained.length);
    Ubjson.write(booster, out);
    return out.toByteArray();
  }

  private static void dropLastRounds(Map<String, Object> model, int rounds) {
    List<Object> firstTrees = member(model, "iteration_indptr");
    firstTrees.subList(firstTrees.size() - rounds, firstTrees.size()).clear();
    int trees =
        (int) Ubjson.readWhole(((ByteBuffer) firstTrees.get(firstTrees.size() - 1)).duplicate());
    for (String name : List.of("trees", "tree_info")) {
      model.put(name, SavedBooster.<List<Object>>member(model, name).subList(0, trees));
    }
    SavedBooster.<Map<String, Object>>member(model, "gbtree_model_param")
        .put("num_trees", Integer.toString(trees));
  }

  /**
   * Since 3.1 XGBoost writes its intercept as a list, which older versions silently take for 0.5.
   * Every version reads a plain number.
   */
  private static void useOneIntercept(Map<String, Object> params) {
    String written = member(params, "base_score");
    Set<String> intercepts =
        Set.copyOf(Splitter.on(CharMatcher.anyOf("[,]")).omitEmptyStrings().splitToList(written));
    if (intercepts.size() == 1) {
      params.put("base_score", Iterables.getOnlyElement(intercepts));
    }
  }

  @SuppressWarnings({
    "unchecked",
    "TypeParameterUnusedInFormals"
  }) // XGBoost's schema gives each member's type.
  private static <T> T member(Object object, String name) {
    return (T) requireNonNull(((Map<String, Object>) object).get(name), name);
  }
}
