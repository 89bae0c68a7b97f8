package io.weft.core.framework;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * Gives the workers the address of XGBoost's tracker, through which they find each other. The
 * tracker is one more process in the first worker's container.
 */
final class XgBoost extends Framework {
  private static final String TRACKER = "io.weft.engine.boost.TrackerMain";

  XgBoost() {
    super("xgboost");
  }

  @Override
  public List<Launch> launches(RankPlacement placement) {
    Peer first = placement.workers().get(0);
    String port = first.ports().get(0).toString();
    String workers = Integer.toString(placement.workers().size());
    Map<String, String> variables = new HashMap<>();
    variables.put("DMLC_TRACKER_URI", placement.node().addressOf(first));
    variables.put("DMLC_TRACKER_PORT", port);
    variables.put("DMLC_WORKER_PORT", placement.ports().get(1).toString());
    variables.put("DMLC_NUM_WORKER", workers);
    // The tracker sorts workers by their ids as text, so the ids are padded with zeros.
    variables.put("DMLC_TASK_ID", String.format(Locale.ROOT, "%06d", placement.index()));
    Launch own = placement.launch(variables);
    if (!placement.isFirstWorker()) {
      return List.of(own);
    }
    List<String> tracker = new ArrayList<>(placement.node().java());
    tracker.addAll(List.of(TRACKER, workers, placement.node().bindAddress(), port));
    return List.of(own, new Launch(false, 0, own.worldSize(), tracker, Map.of()));
  }

  @Override
  public Optional<String> addOn() {
    return Optional.of("weft-xgboost.jar");
  }

  @Override
  public List<String> peerLostErrors() {
    return List.of("/collective/");
  }
}
