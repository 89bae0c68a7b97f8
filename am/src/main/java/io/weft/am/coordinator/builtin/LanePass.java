package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import io.weft.core.control.LaneOutput;
import io.weft.core.control.PassResult;
import io.weft.core.control.PassResult.Predicted;
import io.weft.core.control.PassResult.Profiled;
import io.weft.core.control.PassResult.Surveyed;
import io.weft.core.control.PassResult.Validated;
import io.weft.core.features.LaneProfile;
import io.weft.core.training.GroupScores;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.LaneScores;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;

/**
 * One pass over the input: gets a value for each lane from whichever worker has that lane, and
 * folds the values as they come. Surveying, profiling, validating and predicting all use it.
 *
 * <p>Each lane's value is folded exactly once, and in lane order, so that floating-point sums are
 * the same on every run. A value is therefore kept only until those of all lower lanes have come.
 */
final class LanePass<R, T> {
  /**
   * What a pass asks of the workers.
   *
   * @param atOnce how many of its lanes a worker is given at a time
   */
  record Kind<R, T>(
      Class<R> result, Function<R, List<T>> valuesOf, ToIntFunction<T> laneOf, int atOnce) {}

  /** A worker gets all its lanes at once, so that one scan of a compressed file serves them all. */
  static final Kind<Surveyed, LaneRowCounts> SURVEY =
      new Kind<>(Surveyed.class, Surveyed::lanes, LaneRowCounts::lane, Integer.MAX_VALUE);

  /** A worker answers for fewer lanes than it was given if their values are large. */
  static final Kind<Profiled, LaneProfile> PROFILE =
      new Kind<>(Profiled.class, Profiled::lanes, LaneProfile::lane, 8);

  /** For the loss alone, which takes few bytes. */
  static final Kind<Validated, LaneScores> VALIDATE =
      new Kind<>(Validated.class, Validated::lanes, LaneScores::lane, 8);

  /** A lane's value can then be megabytes, and passes through an agent with little memory. */
  static final Kind<Validated, LaneScores> VALIDATE_IN_FULL =
      new Kind<>(Validated.class, Validated::lanes, LaneScores::lane, 1);

  /** A bucket of groups goes to the worker that has the lane of its number. */
  static final Kind<PassResult.GroupsMeasured, GroupScores.Sum> MEASURE_GROUPS =
      new Kind<>(
          PassResult.GroupsMeasured.class,
          PassResult.GroupsMeasured::buckets,
          GroupScores.Sum::bucket,
          2);

  /** A worker gets a lane for each of its cores, so that little is scored again if it dies. */
  static Kind<Predicted, LaneOutput> predicting(int cores) {
    return new Kind<>(Predicted.class, Predicted::lanes, LaneOutput::lane, cores);
  }

  private final LaneAssigner assigner;
  private final Kind<R, T> kind;
  private final Function<List<Integer>, Assignment> forLanes;
  private final UnaryOperator<T> onArrival;
  private final Consumer<T> fold;

  /**
   * The assignment that this pass last gave each worker. A result for any other belongs to another
   * pass, and is ignored.
   */
  private final Map<Task, Assignment> asked = new HashMap<>();

  private final TreeMap<Integer, T> early = new TreeMap<>();
  private int nextToFold;

  /** {@code forLanes} makes the assignment for some of a worker's lanes. */
  LanePass(
      LaneAssigner assigner,
      Kind<R, T> kind,
      Function<List<Integer>, Assignment> forLanes,
      Consumer<T> fold) {
    this(assigner, kind, forLanes, UnaryOperator.identity(), fold);
  }

  /**
   * {@code onArrival} gets each lane's value once, in any order, and returns what is to be kept for
   * the fold.
   */
  LanePass(
      LaneAssigner assigner,
      Kind<R, T> kind,
      Function<List<Integer>, Assignment> forLanes,
      UnaryOperator<T> onArrival,
      Consumer<T> fold) {
    this.onArrival = onArrival;
    this.assigner = assigner;
    this.kind = kind;
    this.forLanes = forLanes;
    this.fold = fold;
  }

  /** Takes in the workers' results, and returns whether every lane has been folded. */
  boolean collect() {
    for (Task worker : assigner.members()) {
      Object result = LaneAssigner.resultOf(worker);
      if (kind.result().isInstance(result)
          && worker.orders().orElseThrow().assignment().equals(asked.get(worker))) {
        for (T value : kind.valuesOf().apply(kind.result().cast(result))) {
          int lane = kind.laneOf().applyAsInt(value);
          if (isDue(lane)) {
            early.put(lane, onArrival.apply(value));
          }
        }
      }
    }

    for (T value = early.remove(nextToFold); value != null; value = early.remove(++nextToFold)) {
      fold.accept(value);
    }
    return nextToFold == assigner.lanes;
  }

  double shareDone() {
    return (nextToFold + early.size()) / (double) assigner.lanes;
  }

  /** The assignment for the worker's next lanes, or idleness if it has none left. */
  Assignment assignmentOf(Task worker) {
    List<Integer> due =
        assigner.lanesOf(worker).stream().filter(this::isDue).limit(kind.atOnce()).toList();
    Assignment assignment = due.isEmpty() ? new Assignment.Idle() : forLanes.apply(due);
    asked.put(worker, assignment);
    return assignment;
  }

  private boolean isDue(int lane) {
    return lane >= nextToFold && !early.containsKey(lane);
  }
}
