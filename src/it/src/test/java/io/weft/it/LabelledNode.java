package io.weft.it;

import io.weft.it.rig.Processes;
import io.weft.it.rig.Status;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.server.api.protocolrecords.AddToClusterNodeLabelsRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.ReplaceLabelsOnNodeRequest;
import org.junit.rules.ExternalResource;

/** Gives one node of the shared cluster its label, for the length of a test. */
public final class LabelledNode extends ExternalResource {
  private ResourceManagerAdministrationProtocol admin;
  private NodeId node;

  @Override
  protected void before() throws IOException, YarnException {
    node = SharedCluster.get().yarn().getNodeReports(NodeState.RUNNING).get(0).getNodeId();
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
