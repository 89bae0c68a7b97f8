package io.weft.am.yarn;

import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.impl.AMRMClientImpl;

/**
 * Hadoop's client, which can also drop the requests that it has yet to send. Hadoop's own client
 * repeats a refused request in every poll, so that every later poll is refused too. Withdrawing the
 * request does not help, since a request for no containers of that size is refused too.
 */
class ResourceManagerClient extends AMRMClientImpl<ContainerRequest> {
  /**
   * Drops the unsent requests, and returns their priorities. The client still counts them as
   * outstanding.
   */
  final synchronized Set<Integer> dropUnsentRequests() {
    Set<Integer> priorities =
        ask.stream()
            .map(request -> request.getPriority().getPriority())
            .collect(Collectors.toSet());
    ask.clear();
    return priorities;
  }
}
