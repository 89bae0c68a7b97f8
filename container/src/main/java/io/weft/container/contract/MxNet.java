package io.weft.container.contract;

import io.weft.core.control.Role;
import io.weft.core.net.Hosts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** ps-lite's variables. The scheduler is one more process in the first server's container. */
final class MxNet implements Contract {
  @Override
  public List<Launch> launches(Place place) {
    Launch own = as(place, place.role().word());
    return place.isFirst(Role.SERVER) ? List.of(own, as(place, "scheduler")) : List.of(own);
  }

  private static Launch as(Place place, String role) {
    Map<String, String> variables = new HashMap<>();
    variables.put("DMLC_ROLE", role);
    variables.put("DMLC_PS_ROOT_URI", Hosts.numeric(place.first(Role.SERVER).host()));
    variables.put("DMLC_PS_ROOT_PORT", place.first(Role.SERVER).ports().get(0).toString());
    variables.put("DMLC_NUM_SERVER", Integer.toString(place.cast().servers().size()));
    variables.put("DMLC_NUM_WORKER", Integer.toString(place.cast().workers().size()));
    variables.put("DMLC_NODE_HOST", Hosts.numeric(place.own().host()));
    if (place.isOnLoopback()) {
      variables.put("DMLC_INTERFACE", "lo");
    }
    if (place.job().settings().isAsyncMxnet()) {
      variables.put("PS_HEARTBEAT_INTERVAL", "1");
      variables.put("PS_HEARTBEAT_TIMEOUT", "3");
    }
    return place.launch(variables);
  }
}
