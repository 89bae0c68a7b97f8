package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Event;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Waiting;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceOption;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.server.api.protocolrecords.UpdateNodeResourceRequest;
import org.junit.Rule;
import org.junit.Test;

/** YARN's largest allocation falls below a running job's containers, and rises again. */
public class LargeNodeIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void aServerIsReplacedOnceANodeIsLargeEnoughAgain() throws IOException, YarnException {
    Job job =
        workspace.startHeldBack(workspace.controlled().with("--workers 1 --server-memory 2g"));
    Status.Task server = job.awaitCheckpoint().task("server-0");
    List<NodeReport> nodes = workspace.cluster().yarn().getNodeReports(NodeState.RUNNING);

    try {
      resize(nodes, node -> Resource.newInstance(1024, 1));
      job.kill(server.agentPid());
      Waiting.await("YARN's refusal")
          .until(() -> workspace.cluster().weft("status", job.id()).out().contains("No live node"));
    } finally {
      resize(nodes, NodeReport::getCapability);
    }
    job.awaitReplacement(server);
    workspace.letFinish(job);

    assertThat(job.events("WARNING"))
        .extracting(Event::message)
        .filteredOn(message -> message.contains("large enough for a server's container"))
        .hasSize(1);
  }

  /** Running containers are left alone. */
  private void resize(List<NodeReport> nodes, Function<NodeReport, Resource> size)
      throws IOException, YarnException {
    ResourceManagerAdministrationProtocol admin =
        ClientRMProxy.createRMProxy(
            workspace.cluster().conf(), ResourceManagerAdministrationProtocol.class);
    try {
      admin.updateNodeResource(
          UpdateNodeResourceRequest.newInstance(
              nodes.stream()
                  .collect(
                      Collectors.toMap(
                          NodeReport::getNodeId,
                          node ->
                              ResourceOption.newInstance(
                                  size.apply(node),
                                  ResourceOption.OVER_COMMIT_TIMEOUT_MILLIS_DEFAULT)))));
    } finally {
      RPC.stopProxy(admin);
    }
  }
}
