package io.weft.core.job;

import static org.apache.hadoop.yarn.api.ApplicationConstants.CLASS_PATH_SEPARATOR;
import static org.apache.hadoop.yarn.api.ApplicationConstants.LOG_DIR_EXPANSION_VAR;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.weft.boot.ContainerMain;
import io.weft.boot.Version;
import io.weft.core.jvm.CompilerOptions;
import io.weft.core.jvm.FoldersFirst;
import io.weft.core.net.TokenFile;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.ApplicationConstants.Environment;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * What a NodeManager is told in order to start the master or an agent. The NodeManager passes the
 * command through two shells, so nothing that a user typed is part of it. It writes each variable
 * into a script between double quotes, so a user's text in one is escaped or has been checked.
 */
public final class ContainerLaunch {
  private final JobSpec job;
  private final Configuration conf;
  private final ShippedFile spec;

  /** Reads the staged spec's length and time, by which YARN checks it. */
  public ContainerLaunch(JobSpec job, Configuration conf) throws IOException {
    this.job = job;
    this.conf = conf;
    Path staged = new Path(job.staging(), JobFiles.SPEC);
    this.spec =
        ShippedFile.of(
            JobFiles.localized(JobFiles.SPEC),
            staged.getFileSystem(conf).getFileStatus(staged),
            false);
  }

  /** Beside the owner and YARN's admins, nobody may change the application. */
  public static Map<ApplicationAccessType, String> aclsOf(Settings settings) {
    return Map.of(
        ApplicationAccessType.VIEW_APP,
        settings.get(Options.VIEW_ACL),
        ApplicationAccessType.MODIFY_APP,
        " ");
  }

  public ContainerLaunchContext ofMaster(Credentials credentials) {
    MemoryBudget memory = MemoryBudget.ofMaster(job.settings().get(Options.MASTER_MEMORY));
    return context(
        "io.weft.am.yarn.ApplicationMaster", memory, List.of(), List.of(), List.of(), credentials);
  }

  public ContainerLaunchContext ofAgent(
      String task, MasterAddress master, Credentials credentials) {
    return context(
        "io.weft.container.AgentMain",
        job.jobType().agentMemory(),
        List.of(task, master.attempt(), master.address().host(), master.address().port()),
        job.taskFiles(),
        job.libraryPath(),
        credentials);
  }

  private ContainerLaunchContext context(
      String mainClass,
      MemoryBudget memory,
      List<Object> arguments,
      List<ShippedFile> ownFiles,
      List<String> ownLibraries,
      Credentials credentials) {
    Map<String, LocalResource> resources = new HashMap<>();
    for (List<ShippedFile> files : List.of(List.of(spec), job.masterFiles(), ownFiles)) {
      files.forEach(file -> resources.put(file.localizedName(), resource(file)));
    }

    Map<String, String> variables = new HashMap<>(ContainerRuntime.variablesOf(job.settings()));
    variables.put(Environment.CLASSPATH.key(), classPath());
    variables.put(Environment.LD_LIBRARY_PATH.key(), libraryPath(ownLibraries));
    // In the C locale Java 17 cannot name a file that is not ASCII.
    variables.put("LC_ALL", "C.UTF-8");
    if (job.kerberos() == null) {
      // Otherwise HDFS would see the container as the NodeManager's account, not as the job's
      // owner.
      variables.put("HADOOP_USER_NAME", escaped(job.user()));
    }
    job.settings()
        .find(Options.JAVA_HOME)
        .map(home -> home.startsWith("/") ? home : inWorkingFolder(home))
        .ifPresent(home -> variables.put(Environment.JAVA_HOME.key(), home));

    return ContainerLaunchContext.newInstance(
        resources,
        variables,
        List.of(command(mainClass, memory, arguments)),
        null,
        ByteBuffer.wrap(TokenFile.bytesOf(credentials)),
        aclsOf(job.settings()));
  }

  /**
   * Two JVMs in turn: one that checks the node and finds the archive of shared classes, and the
   * real one.
   */
  private static String command(String mainClass, MemoryBudget memory, List<Object> arguments) {
    String options = "tmp/java.options";
    return String.join(
        " ",
        "exec 1>'"
            + LOG_DIR_EXPANSION_VAR
            + "/weft.out' 2>'"
            + LOG_DIR_EXPANSION_VAR
            + "/weft.stderr';",
        // Each of glibc's further arenas reserves 64 MB of address space, which YARN counts. The
        // limit is set in the command, because the NodeManager's admin-env setting would replace it
        // or append to it in the container's environment.
        "export MALLOC_ARENA_MAX=1;",
        java(MemoryBudget.AGENT),
        ContainerMain.class.getName(),
        Version.CURRENT,
        options,
        // Without exec, YARN reports the container gone while its process still runs.
        "&& exec",
        java(memory),
        "@" + options,
        FoldersFirst.class.getName(),
        mainClass,
        Joiner.on(' ').join(arguments));
  }

  private static String java(MemoryBudget memory) {
    return String.join(
        " ",
        Iterables.concat(
            List.of("'$JAVA_HOME/bin/java'", "-XX:+UseSerialGC", "-Djava.io.tmpdir=tmp"),
            memory.jvmOptions(),
            CompilerOptions.quickCompilerAlone()));
  }

  private String classPath() {
    String[] hadoop =
        conf.getTrimmedStrings(
            YarnConfiguration.YARN_APPLICATION_CLASSPATH,
            YarnConfiguration.DEFAULT_YARN_CROSS_PLATFORM_APPLICATION_CLASSPATH);
    // The path is relative so that it is the same in every container, which the JVM's class data
    // sharing requires.
    String own = JobFiles.localized(JobFiles.JAR);
    return String.join(CLASS_PATH_SEPARATOR, Lists.asList(own, hadoop));
  }

  private String libraryPath(List<String> ownFolders) {
    List<String> folders = new ArrayList<>();
    ownFolders.forEach(folder -> folders.add(inWorkingFolder(folder)));
    folders.addAll(HadoopNativePath.of(conf));
    folders.add(Environment.LD_LIBRARY_PATH.$$());
    return String.join(CLASS_PATH_SEPARATOR, folders);
  }

  /**
   * Escapes text for a double-quoted shell string. It also puts an empty pair of quotes after each
   * brace and less-than sign. The shell drops those, but they keep YARN from taking the text for
   * one of its placeholders.
   */
  private static String escaped(String text) {
    return text.replaceAll("[\\\\\"$`]", "\\\\$0").replaceAll("[{}<]", "$0\"\"");
  }

  private static String inWorkingFolder(String name) {
    return Environment.PWD.$$() + "/" + name;
  }

  private static LocalResource resource(ShippedFile file) {
    return LocalResource.newInstance(
        URL.fromURI(URI.create(file.uri())),
        file.packing() == ShippedFile.Packing.ARCHIVE
            ? LocalResourceType.ARCHIVE
            : LocalResourceType.FILE,
        file.lasting() ? LocalResourceVisibility.PRIVATE : LocalResourceVisibility.APPLICATION,
        file.length(),
        file.modified());
  }
}
