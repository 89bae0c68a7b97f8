package io.weft.am.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterResponse;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterResponse;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.exceptions.ApplicationMasterNotRegisteredException;
import org.apache.hadoop.yarn.util.Records;
import org.junit.Test;

/** Unregistering returns only once the ResourceManager has recorded the end. */
public class ResourceManagerClientTest {
  private int finishes;
  private int registrations;

  @Test
  public void itAsksUntilTheEndIsRecordedHoweverLongThatTakes() throws Exception {
    for (int needed : List.of(1, 3, 8)) {
      finishes = 0;
      unregister(() -> FinishApplicationMasterResponse.newInstance(++finishes >= needed));
      assertThat(finishes).isEqualTo(needed);
    }
  }

  @Test
  public void itRegistersAgainWithAResourceManagerThatHasRestarted() throws Exception {
    unregister(
        () -> {
          if (registrations < 2) {
            throw new ApplicationMasterNotRegisteredException("restarted");
          }
          finishes++;
          return FinishApplicationMasterResponse.newInstance(true);
        });
    assertThat(finishes).isEqualTo(1);
  }

  private void unregister(Callable<FinishApplicationMasterResponse> finish) throws Exception {
    Object manager =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {ApplicationMasterProtocol.class},
            (proxy, method, arguments) -> {
              if (method.getName().startsWith("finish")) {
                return finish.call();
              }
              registrations++;
              return Records.newRecord(RegisterApplicationMasterResponse.class);
            });
    ResourceManagerClient client =
        new ResourceManagerClient() {
          {
            rmClient = (ApplicationMasterProtocol) manager;
          }
        };
    client.registerApplicationMaster("localhost", 1, "");
    client.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", null);
  }
}
