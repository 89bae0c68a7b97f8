package io.weft.core.framework;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** ps-lite's variables. The scheduler is one more process in the first server's container. */
final class MxNet extends Framework {
  MxNet() {
    super("mxnet");
  }

  @Override
  public List<Launch> launches(RankPlacement placement) {
    Launch own = as(placement, placement.isServer() ? "server" : "worker");
    return placement.isServer() && placement.index() == 0
        ? List.of(own, as(placement, "scheduler"))
        : List.of(own);
  }

  @Override
  public Servers servers() {
    return Servers.REQUIRED;
  }

  /**
   * ps-lite gives a newcomer a dead worker's id only once that worker's heartbeat has timed out.
   * Its scheduler survives one such recovery, and not a second.
   */
  @Override
  public Optional<Duration> rejoinDelay() {
    return Optional.of(Duration.ofSeconds(6));
  }

  @Override
  public List<String> portTakenErrors() {
    return List.of("bind failed");
  }

  private static Launch as(RankPlacement placement, String role) {
    RankPlacement.Node node = placement.node();
    Peer scheduler = placement.servers().get(0);
    Map<String, String> variables = new HashMap<>();
    variables.put("DMLC_ROLE", role);
    variables.put("DMLC_PS_ROOT_URI", node.addressOf(scheduler));
    variables.put("DMLC_PS_ROOT_PORT", scheduler.ports().get(0).toString());
    variables.put("DMLC_NUM_SERVER", Integer.toString(placement.servers().size()));
    variables.put("DMLC_NUM_WORKER", Integer.toString(placement.workers().size()));
    variables.put("DMLC_NODE_HOST", node.addressOf(placement.own()));
    node.interfaceName().ifPresent(name -> variables.put("DMLC_INTERFACE", name));
    if (role.equals("scheduler")) {
      if (!node.isLoopback()) {
        // Despite its name, this variable only makes the scheduler listen on every interface, so
        // that other nodes reach it whichever address its host name has for them.
        variables.put("DMLC_USE_KUBERNETES", "1");
      }
    } else if (placement.job().hasPortRange()) {
      variables.put("PORT", placement.ports().get(1).toString());
    }
    if (placement.job().async()) {
      variables.put("PS_HEARTBEAT_INTERVAL", "1");
      variables.put("PS_HEARTBEAT_TIMEOUT", "3");
    }
    return placement.launch(variables);
  }
}
