package io.weft.simulation.defect;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.StagedResult;
import io.weft.core.control.Assignment;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.job.builtin.Dataset;
import io.weft.simulation.job.builtin.SimulatedWorker;
import io.weft.simulation.job.predict.EveryRowPredictedOnceInOrder;
import io.weft.simulation.job.predict.FinishedLanesAreKept;
import io.weft.simulation.job.predict.PredictionJob;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Defects of the master and the workers of {@code predict}. */
final class PredictionDefects {
  static final List<PlantedDefect> ALL =
      List.of(
          new PlantedDefect(
              EveryRowPredictedOnceInOrder.class,
              "a worker that scores one row twice and the next not at all",
              PredictionDefects::config,
              scenario -> {
                List<Long> ids = Dataset.even(6, 6).ids(2);
                PlantedDefect.inEach(
                    scenario,
                    SimulatedWorker.class,
                    worker -> worker.rewriteRow = id -> id == ids.get(1) ? ids.get(0) : id);
              }),
          new PlantedDefect(
              EveryRowPredictedOnceInOrder.class,
              "a master that publishes a lane twice",
              PredictionDefects::config,
              scenario ->
                  scenario.cluster.rewriteResult =
                      result -> copy(result, "part-00000.csv", "part-00006.csv")),
          new PlantedDefect(
              EveryRowPredictedOnceInOrder.class,
              "a master that publishes the lanes out of order",
              PredictionDefects::config,
              scenario ->
                  scenario.cluster.rewriteResult =
                      result -> swap(result, "part-00000.csv", "part-00001.csv")),
          new PlantedDefect(
              FinishedLanesAreKept.class,
              "a master that forgets a finished lane",
              PredictionDefects::config,
              scenario -> {
                Map<String, Assignment.Predict> firstOrders = new HashMap<>();
                scenario.cluster.rewriteActions =
                    actions ->
                        actions.stream().map(action -> repeating(firstOrders, action)).toList();
              }));

  private PredictionDefects() {}

  private static SimulationConfig config() {
    return CommonDefects.config(new PredictionJob(Dataset.even(6, 6)));
  }

  private static StagedResult.Files copy(StagedResult result, String from, String to) {
    StagedResult.Files staged = (StagedResult.Files) result;
    Map<String, String> files = new TreeMap<>(staged.files());
    files.put(to, files.get(from));
    return new StagedResult.Files(staged.name(), files);
  }

  private static StagedResult.Files swap(StagedResult result, String one, String other) {
    StagedResult.Files swapped = copy(result, one, other);
    swapped.files().put(one, ((StagedResult.Files) result).files().get(other));
    return swapped;
  }

  /** Each worker is given its first lane again and again. */
  private static Action repeating(Map<String, Assignment.Predict> firstOrders, Action action) {
    if (action instanceof Action.Send send
        && send.orders().assignment() instanceof Assignment.Predict predict) {
      firstOrders.putIfAbsent(send.container(), predict);
      return new Action.Send(
          send.container(), PlantedDefect.with(send.orders(), firstOrders.get(send.container())));
    }
    return action;
  }
}
