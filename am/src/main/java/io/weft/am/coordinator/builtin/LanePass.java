package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.tasks.Task;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.settings.Options;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Gathers one value for each lane, from whichever worker has that lane. */
final class LanePass<T> {
  /** For values that can be megabytes: they pass through an agent that has little memory. */
  static final int FEW_AT_ONCE = 2;

  private final PhaseContext parts;
  private final int atOnce;
  private final TreeMap<Integer, T> values = new TreeMap<>();

  LanePass(PhaseContext parts, int atOnce) {
    this.parts = parts;
    this.atOnce = atOnce;
  }

  void put(int lane, T value) {
    values.put(lane, value);
  }

  /** What the workers have found under their present orders. */
  <R extends PassResult> Stream<R> results(Class<R> type) {
    return parts.assigner().members().stream()
        .map(LaneAssigner::resultOf)
        .filter(type::isInstance)
        .map(type::cast);
  }

  double shareDone() {
    return values.size() / (double) parts.context().settings().get(Options.LANES);
  }

  boolean isDone() {
    return shareDone() == 1;
  }

  /** In lane order. */
  List<T> values() {
    return List.copyOf(values.values());
  }

  /** The duty for the worker's next lanes, if it has any left. */
  Assignment dutyOf(Task worker, Function<List<Integer>, Assignment> duty) {
    List<Integer> due =
        parts.assigner().lanesOf(worker).stream()
            .filter(lane -> !values.containsKey(lane))
            .limit(atOnce)
            .toList();
    return due.isEmpty() ? new Assignment.Idle() : duty.apply(due);
  }
}
