package io.weft.core.framework;

import io.weft.core.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * {@code TF_CONFIG}. Without servers the first worker is the chief. With servers the chief only
 * coordinates, so it is one more process in the first worker's container, and all others serve. Its
 * servers listen on every interface, so the nodes' names serve as addresses.
 */
final class TensorFlow extends Framework {
  TensorFlow() {
    super("tensorflow");
  }

  @Override
  public List<Launch> launches(RankPlacement placement) {
    Launch own = task(placement, placement.isServer() ? "ps" : "worker");
    if (placement.servers().isEmpty()) {
      return List.of(own);
    }
    return placement.isFirstWorker()
        ? List.of(task(placement, "chief"), own.serving())
        : List.of(own.serving());
  }

  @Override
  public Servers servers() {
    return Servers.OPTIONAL;
  }

  @Override
  public boolean firstWorkerDecides() {
    return true;
  }

  @Override
  public List<String> peerLostErrors() {
    return List.of(
        "UnavailableError",
        "AbortedError",
        "coordination service",
        "tasks have crashed",
        "failed to connect to all addresses");
  }

  @Override
  public List<String> portTakenErrors() {
    return List.of("could not start gRPC server");
  }

  private static Launch task(RankPlacement placement, String type) {
    Map<String, List<String>> cluster = new TreeMap<>();
    cluster.put("worker", addresses(placement.workers()));
    if (!placement.servers().isEmpty()) {
      cluster.put("ps", addresses(placement.servers()));
      cluster.put("chief", List.of(placement.workers().get(0).address(1)));
    }
    Map<String, Object> task = Map.of("type", type, "index", placement.index());
    return placement.launch(
        Map.of("TF_CONFIG", Json.write(Map.of("cluster", cluster, "task", task))));
  }

  private static List<String> addresses(List<Peer> peers) {
    return peers.stream().map(peer -> peer.address(0)).toList();
  }
}
