package io.weft.container.contract;

import io.weft.core.Json;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.Role;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * {@code TF_CONFIG}. Without servers the first worker is the chief. With servers the chief only
 * coordinates, so it is one more process in the first worker's container, and all others serve. Its
 * servers listen on every interface, so the nodes' names serve as addresses.
 */
final class TensorFlow implements Contract {
  @Override
  public List<Launch> launches(RankPlacement placement) {
    Launch own = task(placement, placement.role() == Role.SERVER ? "ps" : "worker");
    if (placement.cluster().servers().isEmpty()) {
      return List.of(own);
    }
    return placement.isFirst(Role.WORKER)
        ? List.of(task(placement, "chief"), own.serving())
        : List.of(own.serving());
  }

  private static Launch task(RankPlacement placement, String type) {
    Map<String, List<String>> cluster = new TreeMap<>();
    cluster.put("worker", addresses(placement.cluster().workers()));
    if (!placement.cluster().servers().isEmpty()) {
      cluster.put("ps", addresses(placement.cluster().servers()));
      cluster.put("chief", List.of(placement.first(Role.WORKER).address(1)));
    }
    return placement.launch(
        Map.of(
            "TF_CONFIG",
            Json.write(
                Map.of(
                    "cluster",
                    cluster,
                    "task",
                    Map.of("type", type, "index", placement.index())))));
  }

  private static List<String> addresses(List<ClusterSpec.Peer> peers) {
    return peers.stream().map(peer -> peer.address(0)).toList();
  }
}
