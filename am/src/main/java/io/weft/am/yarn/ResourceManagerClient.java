package io.weft.am.yarn;

import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.impl.AMRMClientImpl;

/**
 * Hadoop's client, which can also drop the requests that it has yet to send. It repeats a refused
 * one in every poll, and so gets no answer any more. Withdrawing the request does not help, since a
 * request for no containers of that size is refused too.
 */
class ResourceManagerClient extends AMRMClientImpl<ContainerRequest> {
  /** Returns their priorities. The client still counts the requests as outstanding. */
  final synchronized Set<Integer> dropUnsentRequests() {
    Set<Integer> priorities =
        ask.stream()
            .map(request -> request.getPriority().getPriority())
            .collect(Collectors.toSet());
    ask.clear();
    return priorities;
  }
}
