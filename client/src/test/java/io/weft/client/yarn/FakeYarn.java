package io.weft.client.yarn;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationResponse;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.QueueConfigurations;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.QueueState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceTypeInfo;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.api.YarnClientApplication;
import org.apache.hadoop.yarn.client.api.impl.YarnClientImpl;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.Records;

/** A ResourceManager with one node and one queue, whose applications do what a test says. */
public final class FakeYarn extends YarnClientImpl {
  public final List<ApplicationSubmissionContext> submitted = new ArrayList<>();
  public final Map<ApplicationId, ApplicationReport> reports = new HashMap<>();
  public Step onSubmit = id -> {};
  public Step onReport = id -> {};
  List<Resource> nodes = List.of(Resource.newInstance(32768, 4));
  Map<String, QueueConfigurations> queueLimits = Map.of();
  private int created;

  public YarnConnection connect() {
    return new YarnConnection(this, "fake");
  }

  public ApplicationId lastId() {
    return submitted.get(submitted.size() - 1).getApplicationId();
  }

  public ApplicationReport accept(ApplicationId id) {
    ApplicationReport report = Records.newRecord(ApplicationReport.class);
    report.setApplicationId(id);
    report.setApplicationType("WEFT");
    report.setTrackingUrl("http://proxy/" + id);
    report.setYarnApplicationState(YarnApplicationState.ACCEPTED);
    reports.put(id, report);
    return report;
  }

  public void end(ApplicationId id, FinalApplicationStatus status, String diagnostics) {
    ApplicationReport report = reports.get(id);
    report.setYarnApplicationState(YarnApplicationState.FINISHED);
    report.setFinalApplicationStatus(status);
    report.setDiagnostics(diagnostics);
  }

  @Override
  public YarnClientApplication createApplication() {
    ApplicationId id = ApplicationId.newInstance(1, ++created);
    GetNewApplicationResponse response =
        GetNewApplicationResponse.newInstance(id, null, Resource.newInstance(8192, 4));
    ApplicationSubmissionContext context = Records.newRecord(ApplicationSubmissionContext.class);
    context.setApplicationId(id);
    return new YarnClientApplication(response, context);
  }

  @Override
  public ApplicationId submitApplication(ApplicationSubmissionContext context)
      throws IOException, YarnException {
    submitted.add(context);
    accept(context.getApplicationId());
    onSubmit.run(context.getApplicationId());
    return context.getApplicationId();
  }

  @Override
  public ApplicationReport getApplicationReport(ApplicationId id)
      throws IOException, YarnException {
    onReport.run(id);
    if (!reports.containsKey(id)) {
      throw new ApplicationNotFoundException(id.toString());
    }
    return reports.get(id);
  }

  @Override
  public void killApplication(ApplicationId id, String diagnostics) {
    end(id, FinalApplicationStatus.KILLED, diagnostics);
    reports.get(id).setYarnApplicationState(YarnApplicationState.KILLED);
  }

  @Override
  public List<ResourceTypeInfo> getResourceTypeInfo() {
    return List.of(
        ResourceTypeInfo.newInstance("memory-mb"), ResourceTypeInfo.newInstance("vcores"));
  }

  @Override
  public List<NodeReport> getNodeReports(NodeState... states) {
    List<NodeReport> found = new ArrayList<>();
    for (Resource size : nodes) {
      NodeReport node = Records.newRecord(NodeReport.class);
      node.setCapability(size);
      found.add(node);
    }
    return found;
  }

  @Override
  public List<NodeLabel> getClusterNodeLabels() {
    return List.of(NodeLabel.newInstance("ssd"));
  }

  @Override
  public List<QueueInfo> getAllQueues() {
    QueueInfo queue = Records.newRecord(QueueInfo.class);
    queue.setQueueName("training");
    queue.setQueueState(QueueState.RUNNING);
    queue.setQueueConfigurations(queueLimits);
    return List.of(queue);
  }

  @Override
  public QueueInfo getQueueInfo(String name) {
    return name.equals("training") ? getAllQueues().get(0) : null;
  }

  @Override
  public List<QueueInfo> getChildQueueInfos(String parent) {
    return List.of();
  }

  public interface Step {
    void run(ApplicationId id) throws IOException, YarnException;
  }
}
