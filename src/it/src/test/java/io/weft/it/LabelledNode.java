package io.weft.it;

import static io.weft.it.rig.Waiting.await;

import io.weft.it.rig.Processes;
import io.weft.it.rig.Status;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.server.api.protocolrecords.AddToClusterNodeLabelsRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.ReplaceLabelsOnNodeRequest;
import org.junit.rules.ExternalResource;

/** Gives one node of the shared cluster its label, for the length of a test. */
public final class LabelledNode extends ExternalResource {
  private final Predicate<NodeReport> which;
  private ResourceManagerAdministrationProtocol admin;
  private NodeId node;

  public LabelledNode() {
    this(any -> true);
  }

  /** Waits for such a node. */
  public LabelledNode(Predicate<NodeReport> which) {
    this.which = which;
  }

  @Override
  protected void before() throws IOException, YarnException {
    node =
        await("the node")
            .until(
                () ->
                    SharedCluster.get().yarn().getNodeReports(NodeState.RUNNING).stream()
                        .filter(which)
                        .findFirst(),
                Optional::isPresent)
            .orElseThrow()
            .getNodeId();
    admin =
        ClientRMProxy.createRMProxy(
            SharedCluster.get().conf(), ResourceManagerAdministrationProtocol.class);
    admin.addToClusterNodeLabels(
        AddToClusterNodeLabelsRequest.newInstance(
            List.of(NodeLabel.newInstance(SharedCluster.LABEL))));
    label(Set.of(SharedCluster.LABEL));
  }

  @Override
  protected void after() {
    try {
      label(Set.of());
    } catch (IOException | YarnException e) {
      throw new IllegalStateException(e);
    } finally {
      RPC.stopProxy(admin);
    }
  }

  public boolean runs(Status.Task task) {
    return Processes.environment(task.pid()).contains("NM_PORT=" + node.getPort());
  }

  private void label(Set<String> labels) throws IOException, YarnException {
    admin.replaceLabelsOnNode(ReplaceLabelsOnNodeRequest.newInstance(Map.of(node, labels)));
  }
}
