package io.weft.container.contract;

import io.weft.core.control.Role;
import io.weft.core.net.Hosts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** ps-lite's variables. The scheduler is one more process in the first server's container. */
final class MxNet implements Contract {
  @Override
  public List<Launch> launches(RankPlacement placement) {
    Launch own = as(placement, placement.role().word());
    return placement.isFirst(Role.SERVER) ? List.of(own, as(placement, "scheduler")) : List.of(own);
  }

  private static Launch as(RankPlacement placement, String role) {
    Map<String, String> variables = new HashMap<>();
    variables.put("DMLC_ROLE", role);
    variables.put("DMLC_PS_ROOT_URI", placement.addressOf(placement.first(Role.SERVER)));
    variables.put("DMLC_PS_ROOT_PORT", placement.first(Role.SERVER).ports().get(0).toString());
    variables.put("DMLC_NUM_SERVER", Integer.toString(placement.cluster().servers().size()));
    variables.put("DMLC_NUM_WORKER", Integer.toString(placement.cluster().workers().size()));
    variables.put("DMLC_NODE_HOST", placement.route().address());
    placement.route().interfaceName().ifPresent(name -> variables.put("DMLC_INTERFACE", name));
    if (role.equals("scheduler")) {
      if (!Hosts.isLoopback(placement.own().host())) {
        // It only makes the scheduler listen on every interface, wherever its name leads others.
        variables.put("DMLC_USE_KUBERNETES", "1");
      }
    } else if (placement.hasPortRange()) {
      variables.put("PORT", placement.ports().get(1).toString());
    }
    if (placement.job().settings().isAsyncMxnet()) {
      variables.put("PS_HEARTBEAT_INTERVAL", "1");
      variables.put("PS_HEARTBEAT_TIMEOUT", "3");
    }
    return placement.launch(variables);
  }
}
