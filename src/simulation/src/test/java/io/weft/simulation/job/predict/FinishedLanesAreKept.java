package io.weft.simulation.job.predict;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Event;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.control.TaskState;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedMaster;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Once a worker has told a master that it finished the lane that it was last ordered to score, that
 * master orders nobody to score the lane again, whatever becomes of the worker. A later master
 * begins anew, in a folder of its own.
 */
public final class FinishedLanesAreKept implements Invariant {
  private record Container(SimulatedMaster master, String id) {}

  private record Lane(SimulatedMaster master, int number) {}

  private final Map<Container, Long> orderedTerms = new HashMap<>();
  private final Set<Lane> finished = new HashSet<>();

  @Override
  public void onEvent(SimulatedMaster master, Event event) {
    if (event instanceof Event.Reported reported
        && reported.report().failure() == null
        && reported.report().state() instanceof TaskState.Worker worker
        && worker.result() instanceof PassResult.Predicted predicted
        && Objects.equals(
            orderedTerms.get(new Container(master, reported.report().container())),
            worker.term())) {
      predicted.lanes().forEach(output -> finished.add(new Lane(master, output.lane())));
    }
  }

  @Override
  public void onAction(SimulatedMaster master, Action action) {
    if (action instanceof Action.Send send) {
      Long before = orderedTerms.put(new Container(master, send.container()), send.orders().term());
      if (send.orders().assignment() instanceof Assignment.Predict predict
          && !Objects.equals(before, send.orders().term())) {
        for (int lane : predict.lanes()) {
          require(
              !finished.contains(new Lane(master, lane)),
              "%s ordered lane %s again",
              master.name,
              lane);
        }
      }
    } else if (action instanceof Action.Release release) {
      orderedTerms.remove(new Container(master, release.container()));
    } else if (action instanceof Action.Dump dump) {
      orderedTerms.remove(new Container(master, dump.container()));
    }
  }
}
