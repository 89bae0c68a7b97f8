package io.weft.container.program;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.ClusterSpec;
import io.weft.core.control.Role;
import io.weft.core.control.RunSpec;
import io.weft.core.framework.Framework;
import io.weft.core.framework.Frameworks;
import io.weft.core.framework.Launch;
import io.weft.core.framework.Peer;
import io.weft.core.job.JobSpec;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.engine.boost.TrackerMain;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.Test;

/**
 * The addresses that frameworks are given on a node whose own name is of no use to them. Nothing is
 * dialled, and the name {@code here.invalid} would fail a test that looked it up.
 */
public class FrameworkLaunchTest {
  private static final Peer HERE = new Peer("here.invalid", List.of(30_000, 30_001));
  private static final Peer THERE = new Peer("192.0.2.2", List.of(30_002, 30_003));
  private static final Route ROUTE = new Route(HERE.host(), "192.0.2.1", Optional.of("eth1"));
  private static final List<Integer> NEWEST_PORTS = List.of(30_010, 30_011);
  private static final Map<String, String> RANGE = Map.of("weft.ports", "30000-30099");

  @Test
  public void everyFrameworkIsToldTheInterfaceThatLeadsToItsPeers() {
    ClusterSpec cluster = new ClusterSpec(1, List.of(THERE, HERE), List.of(THERE));
    for (Framework framework : Frameworks.ALL) {
      assertThat(
              launches(framework.toString(), cluster, Role.WORKER, 1, Map.of())
                  .get(0)
                  .environment())
          .as("%s", framework)
          .containsEntry("GLOO_SOCKET_IFNAME", "eth1")
          .containsEntry("NCCL_SOCKET_IFNAME", "=eth1");
    }
  }

  @Test
  public void anXgboostWorkerBesideTheTrackerDialsTheAddressThatOthersReach() {
    ClusterSpec cluster = new ClusterSpec(1, List.of(HERE, THERE, HERE), List.of());

    assertThat(launches("xgboost", cluster, Role.WORKER, 2, RANGE).get(0).environment())
        .containsEntry("DMLC_TRACKER_URI", "192.0.2.1")
        .containsEntry("DMLC_TRACKER_PORT", "30000")
        .containsEntry("DMLC_WORKER_PORT", "30011");
    assertThat(launches("xgboost", cluster, Role.WORKER, 0, RANGE).get(1).command())
        .endsWith(TrackerMain.class.getName(), "3", "0.0.0.0", "30000");
  }

  @Test
  public void mxnetsSchedulerAndServerGiveOutTheAddressThatOthersReach() {
    List<Launch> launches =
        launches("mxnet", new ClusterSpec(1, List.of(THERE), List.of(HERE)), Role.SERVER, 0, RANGE);

    assertThat(launches.get(0).environment())
        .containsEntry("DMLC_NODE_HOST", "192.0.2.1")
        .containsEntry("PORT", "30011");
    assertThat(launches.get(1).environment())
        .containsEntry("DMLC_ROLE", "scheduler")
        .containsEntry("DMLC_PS_ROOT_URI", "192.0.2.1")
        .containsEntry("DMLC_PS_ROOT_PORT", "30000");
  }

  @Test
  public void anMxnetWorkerElsewhereLooksTheSchedulerUpAndWithoutARangeChoosesItsPort() {
    ClusterSpec cluster = new ClusterSpec(1, List.of(HERE), List.of(THERE));

    assertThat(launches("mxnet", cluster, Role.WORKER, 0, Map.of()).get(0).environment())
        .containsEntry("DMLC_PS_ROOT_URI", "192.0.2.2")
        .doesNotContainKey("PORT");
  }

  @Test
  public void onTheLocalClusterTheRouteIsLoopback() {
    Peer local = new Peer("localhost", List.of(1, 2));

    assertThat(Route.find("localhost", new ClusterSpec(1, List.of(local, local), List.of())))
        .isEqualTo(new Route("localhost", "127.0.0.1", Optional.of("lo")));
  }

  private static List<Launch> launches(
      String framework, ClusterSpec cluster, Role role, int index, Map<String, String> settings) {
    JobSpec job =
        new JobSpec(
            "",
            "",
            "",
            new Settings(settings).with(Options.FRAMEWORK, framework).values(),
            new JobType.Program(),
            List.of("true"),
            "",
            Map.of(),
            List.of(),
            List.of(),
            Map.of(),
            List.of(),
            List.of(),
            null,
            Map.of());
    return ROUTE.launches(job, cluster, role, new RunSpec(1, index, 0, null, 0), 0, NEWEST_PORTS);
  }
}
