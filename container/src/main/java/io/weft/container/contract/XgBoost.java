package io.weft.container.contract;

import io.weft.container.host.ContainerEnvironment;
import io.weft.core.control.Role;
import io.weft.core.net.Hosts;
import io.weft.engine.boost.TrackerMain;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The tracker's address. The tracker is one more process in the first worker's container. */
final class XgBoost implements Contract {
  @Override
  public List<Launch> launches(RankPlacement placement) {
    String address = placement.addressOf(placement.first(Role.WORKER));
    String port = placement.first(Role.WORKER).ports().get(0).toString();
    String workers = Integer.toString(placement.cluster().workers().size());
    // The tracker orders workers by their ids as text.
    Launch own =
        placement.launch(
            Map.of(
                "DMLC_TRACKER_URI",
                address,
                "DMLC_TRACKER_PORT",
                port,
                "DMLC_WORKER_PORT",
                placement.ports().get(1).toString(),
                "DMLC_NUM_WORKER",
                workers,
                "DMLC_TASK_ID",
                String.format(Locale.ROOT, "%06d", placement.index())));
    if (!placement.isFirst(Role.WORKER)) {
      return List.of(own);
    }
    List<String> tracker = ContainerEnvironment.smallJava();
    tracker.addAll(
        List.of(TrackerMain.class.getName(), workers, Hosts.toBind(placement.own().host()), port));
    return List.of(own, new Launch(false, 0, own.worldSize(), tracker, Map.of()));
  }
}
