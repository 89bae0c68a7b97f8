package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * One pass over the input: gets a value for each lane from whichever worker has that lane, and
 * folds the values as they come. Surveying, profiling, validating and predicting all use it.
 *
 * <p>Each lane's value is folded exactly once, and in lane order, so that floating-point sums are
 * the same on every run. A value is therefore kept only until those of all lower lanes have come.
 */
final class LanePass<T> {
  /** For values that can be megabytes: they pass through an agent that has little memory. */
  static final int FEW_AT_ONCE = 2;

  private final LaneAssigner assigner;
  private final int atOnce;
  private final ToIntFunction<T> laneOf;
  private final Consumer<T> fold;

  /** What each worker was last asked. Its answer to any other orders is another pass's. */
  private final Map<Task, Assignment> asked = new HashMap<>();

  private final Map<Integer, T> early = new HashMap<>();
  private int nextToFold;

  /** A worker is given at most {@code atOnce} of its lanes at a time. */
  LanePass(LaneAssigner assigner, int atOnce, ToIntFunction<T> laneOf, Consumer<T> fold) {
    this.assigner = assigner;
    this.atOnce = atOnce;
    this.laneOf = laneOf;
    this.fold = fold;
  }

  /** Takes in the workers' results, and returns whether every lane has been folded. */
  <R extends PassResult> boolean collect(Class<R> type, Function<R, List<T>> valuesOf) {
    assigner.members().stream()
        .filter(
            worker ->
                worker
                    .orders()
                    .map(orders -> orders.assignment().equals(asked.get(worker)))
                    .orElse(false))
        .map(LaneAssigner::resultOf)
        .filter(type::isInstance)
        .flatMap(result -> valuesOf.apply(type.cast(result)).stream())
        .filter(value -> isDue(laneOf.applyAsInt(value)))
        .forEach(value -> early.put(laneOf.applyAsInt(value), value));
    for (T value = early.remove(nextToFold); value != null; value = early.remove(++nextToFold)) {
      fold.accept(value);
    }
    return nextToFold == assigner.lanes;
  }

  double shareDone() {
    return (nextToFold + early.size()) / (double) assigner.lanes;
  }

  /** The assignment for the worker's next lanes, or idleness if it has none left. */
  Assignment assignmentOf(Task worker, Function<List<Integer>, Assignment> forLanes) {
    List<Integer> due =
        assigner.lanesOf(worker).stream().filter(this::isDue).limit(atOnce).toList();
    Assignment assignment = due.isEmpty() ? new Assignment.Idle() : forLanes.apply(due);
    asked.put(worker, assignment);
    return assignment;
  }

  private boolean isDue(int lane) {
    return lane >= nextToFold && !early.containsKey(lane);
  }
}
