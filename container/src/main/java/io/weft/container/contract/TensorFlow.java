package io.weft.container.contract;

import io.weft.core.Json;
import io.weft.core.control.Cast;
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
  public List<Launch> launches(Place place) {
    Launch own = task(place, place.role() == Role.SERVER ? "ps" : "worker");
    if (place.cast().servers().isEmpty()) {
      return List.of(own);
    }
    return place.isFirst(Role.WORKER)
        ? List.of(task(place, "chief"), own.serving())
        : List.of(own.serving());
  }

  private static Launch task(Place place, String type) {
    Map<String, List<String>> cluster = new TreeMap<>();
    cluster.put("worker", addresses(place.cast().workers()));
    if (!place.cast().servers().isEmpty()) {
      cluster.put("ps", addresses(place.cast().servers()));
      cluster.put("chief", List.of(place.first(Role.WORKER).address(1)));
    }
    return place.launch(
        Map.of(
            "TF_CONFIG",
            Json.write(
                Map.of("cluster", cluster, "task", Map.of("type", type, "index", place.index())))));
  }

  private static List<String> addresses(List<Cast.Peer> peers) {
    return peers.stream().map(peer -> peer.address(0)).toList();
  }
}
