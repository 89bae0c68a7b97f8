package io.weft.am.yarn;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.impl.AMRMClientImpl;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/**
 * Hadoop's client, which unregisters sooner, and can also drop the requests that it has yet to
 * send. Hadoop's own client repeats a refused request in every poll, so that every later poll is
 * refused too. Withdrawing the request does not help, since a request for no containers of that
 * size is refused too.
 */
class ResourceManagerClient extends AMRMClientImpl<ContainerRequest> {
  private static final int QUICK_TRIES = 5;
  private static final Duration QUICK_PAUSE = Duration.ofMillis(10);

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

  /**
   * The ResourceManager takes some milliseconds to record a job's end, and Hadoop's client asks
   * again only after 100 ms.
   */
  @Override
  public void unregisterApplicationMaster(
      FinalApplicationStatus status, String diagnostics, @Nullable String url)
      throws YarnException, IOException {
    FinishApplicationMasterRequest request =
        FinishApplicationMasterRequest.newInstance(status, diagnostics, url);
    try {
      for (int tries = 0; tries < QUICK_TRIES; tries++) {
        if (rmClient.finishApplicationMaster(request).getIsUnregistered()) {
          return;
        }
        Uninterruptibles.sleepUninterruptibly(QUICK_PAUSE);
      }
    } catch (ApplicationMasterNotRegisteredException restarted) {
      // Hadoop's client registers again.
    }
    super.unregisterApplicationMaster(status, diagnostics, url);
  }
}
