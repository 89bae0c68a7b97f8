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
    variables.put("DMLC_PS_ROOT_URI", place.addressOf(place.first(Role.SERVER)));
    variables.put("DMLC_PS_ROOT_PORT", place.first(Role.SERVER).ports().get(0).toString());
    variables.put("DMLC_NUM_SERVER", Integer.toString(place.cast().servers().size()));
    variables.put("DMLC_NUM_WORKER", Integer.toString(place.cast().workers().size()));
    variables.put("DMLC_NODE_HOST", place.route().address());
    place.route().interfaceName().ifPresent(name -> variables.put("DMLC_INTERFACE", name));
    if (role.equals("scheduler")) {
      if (!Hosts.isLoopback(place.own().host())) {
        // It only makes the scheduler listen on every interface, wherever its name leads others.
        variables.put("DMLC_USE_KUBERNETES", "1");
      }
    } else if (place.hasPortRange()) {
      variables.put("PORT", place.ports().get(1).toString());
    }
    if (place.job().settings().isAsyncMxnet()) {
      variables.put("PS_HEARTBEAT_INTERVAL", "1");
      variables.put("PS_HEARTBEAT_TIMEOUT", "3");
    }
    return place.launch(variables);
  }
}
