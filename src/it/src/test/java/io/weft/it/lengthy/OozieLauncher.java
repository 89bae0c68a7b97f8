package io.weft.it.lengthy;

import static io.weft.it.rig.Waiting.await;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Platform;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.apache.commons.text.StringSubstitutor;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.util.ClassUtil;
import org.apache.hadoop.yarn.api.protocolrecords.ApplicationsRequestScope;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.oozie.action.hadoop.JavaMain;
import org.apache.oozie.action.hadoop.LauncherAM;
import org.apache.oozie.action.hadoop.LauncherMain;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

/**
 * Runs one of the example workflow's actions in Oozie's real launcher, as an application on the
 * cluster. This class does what Oozie's server would: it writes the launcher's two files, and
 * submits it.
 */
record OozieLauncher(
    Workspace workspace, ApplicationId id, Configuration action, Path actionFolder) {
  static final File WORKFLOW = Build.HOME.resolve("examples/oozie/workflow.xml").toFile();

  static OozieLauncher start(Workspace workspace, String name, Map<String, String> parameters)
      throws Exception {
    String text = new StringSubstitutor(parameters).replace(Files.readString(WORKFLOW.toPath()));
    Document workflow =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new InputSource(new StringReader(text)));
    // The configuration and the launcher's settings are global.
    NodeList actions = workflow.getElementsByTagName("action");
    for (int i = actions.getLength() - 1; i >= 0; i--) {
      if (!actions.item(i).getAttributes().getNamedItem("name").getNodeValue().equals(name)) {
        workflow.getDocumentElement().removeChild(actions.item(i));
      }
    }
    Configuration action = new Configuration(false);
    for (int i = 0; i < texts(workflow, "name").size(); i++) {
      action.set(texts(workflow, "name").get(i), texts(workflow, "value").get(i));
    }
    action.set(JavaMain.JAVA_MAIN_CLASS, texts(workflow, "main-class").get(0));
    action.set(LauncherMain.CHILD_MAPREDUCE_JOB_TAGS, "oozie-" + UUID.randomUUID());
    action.setLong(LauncherMain.OOZIE_JOB_LAUNCH_TIME, System.currentTimeMillis());
    workspace
        .cluster()
        .conf()
        .getPropsWithPrefix("yarn.resourcemanager.")
        .forEach((key, value) -> action.set("yarn.resourcemanager." + key, value));

    Path folder = workspace.path("action-" + UUID.randomUUID());
    Configuration launcher = new Configuration(workspace.cluster().conf());
    List<String> arguments = texts(workflow, "arg");
    launcher.setInt(LauncherAM.CONF_OOZIE_ACTION_MAIN_ARG_COUNT, arguments.size());
    for (int i = 0; i < arguments.size(); i++) {
      launcher.set(LauncherAM.CONF_OOZIE_ACTION_MAIN_ARG_PREFIX + i, arguments.get(i));
    }
    launcher.set(LauncherAM.CONF_OOZIE_ACTION_MAIN_CLASS, JavaMain.class.getName());
    launcher.set(LauncherAM.OOZIE_SUBMITTER_USER, System.getProperty("user.name"));
    launcher.set(LauncherAM.OOZIE_ACTION_DIR_PATH, folder.toString());
    List.of(LauncherAM.OOZIE_JOB_ID, LauncherAM.OOZIE_ACTION_ID, "oozie.action.recovery.id")
        .forEach(key -> launcher.set(key, name));

    Map<String, LocalResource> files =
        Map.of(
            LauncherAM.ACTION_CONF_XML,
            stage(workspace, new Path(folder, "action"), action::writeXml),
            LauncherAM.LAUNCHER_JOB_CONF_XML,
            stage(workspace, new Path(folder, "launcher"), launcher::writeXml),
            "weft.jar",
            stage(workspace, new Path(folder, "weft.jar"), out -> Files.copy(Build.WEFT_JAR, out)));
    String classPath =
        String.join(
            ":",
            "$PWD",
            "$PWD/*",
            ClassUtil.findContainingJar(LauncherAM.class),
            workspace.cluster().confFolder().toString(),
            Platform.BUILT.jars());
    String command =
        "exec %s -Xmx256m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:CompressedClassSpaceSize=64m -XX:ReservedCodeCacheSize=40m %s 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr"
            .formatted(Build.JAVA, LauncherAM.class.getName());
    ApplicationSubmissionContext context =
        workspace.cluster().yarn().createApplication().getApplicationSubmissionContext();
    context.setAMContainerSpec(
        ContainerLaunchContext.newInstance(
            files, Map.of("CLASSPATH", classPath), List.of(command), null, null, null));
    context.setResource(Resource.newInstance(2048, 1));
    context.setMaxAppAttempts(1);
    return new OozieLauncher(
        workspace, workspace.cluster().yarn().submitApplication(context), action, folder);
  }

  /** Waits for the end, and returns what the launcher has left for the server. */
  Map<String, String> finish() throws IOException {
    await("the launcher's end")
        .until(
            () ->
                workspace.cluster().yarn().getApplicationReport(id).getFinalApplicationStatus()
                    != FinalApplicationStatus.UNDEFINED);
    Map<String, String> data = new HashMap<>();
    try (SequenceFile.Reader in =
        new SequenceFile.Reader(
            workspace.cluster().conf(),
            SequenceFile.Reader.file(
                new Path(actionFolder, LauncherAM.ACTION_DATA_SEQUENCE_FILE)))) {
      for (Text key = new Text(), value = new Text(); in.next(key, value); ) {
        data.put(key.toString(), value.toString());
      }
    }
    return data;
  }

  /** Those that the server would kill with the action, found by its own code. */
  Set<ApplicationId> children() {
    return LauncherMain.getChildYarnJobs(action, ApplicationsRequestScope.ALL);
  }

  private interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  private static LocalResource stage(Workspace workspace, Path file, Content content)
      throws IOException {
    try (OutputStream out = workspace.cluster().hdfs().create(file)) {
      content.writeTo(out);
    }
    FileStatus status = workspace.cluster().hdfs().getFileStatus(file);
    return LocalResource.newInstance(
        URL.fromPath(file),
        LocalResourceType.FILE,
        LocalResourceVisibility.APPLICATION,
        status.getLen(),
        status.getModificationTime());
  }

  private static List<String> texts(Document document, String tag) {
    NodeList nodes = document.getElementsByTagName(tag);
    return IntStream.range(0, nodes.getLength())
        .mapToObj(i -> nodes.item(i).getTextContent())
        .toList();
  }
}
