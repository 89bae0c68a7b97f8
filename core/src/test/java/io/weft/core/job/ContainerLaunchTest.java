package io.weft.core.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.weft.api.Target;
import io.weft.core.net.Address;
import io.weft.core.settings.BadSettingException;
import io.weft.core.training.TrainingMethod;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** The environment that a container's Java gets from a script like the NodeManager's. */
public class ContainerLaunchTest {
  private static final String RUNTIME = "YARN_CONTAINER_RUNTIME_";

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final Configuration conf = new Configuration();
  private final Map<String, String> values = new HashMap<>();
  private String user = "alice";
  private Kerberos kerberos;

  @Before
  public void makeAJavaThatPrintsItsEnvironment() throws IOException {
    folder.newFile(JobFiles.SPEC);
    File java = new File(folder.newFolder("bin"), "java");
    Files.writeString(
        java.toPath(), "#!/bin/sh\ncase \"$*\" in *ContainerMain*) ;; *) exec env -0 ;; esac\n");
    assertThat(java.setExecutable(true)).isTrue();
  }

  @Test
  public void withoutKerberosEveryContainerIsItsSubmitterWhateverTheName() throws Exception {
    for (String name :
        List.of("alice", "host$", "CORP\\al$ice", "a\\", "a\"b`c` d", "{{HOME}}", "<CPS>")) {
      user = name;
      for (ContainerLaunchContext context : masterAndAgent()) {
        assertThat(environmentOf(context)).containsEntry("HADOOP_USER_NAME", name);
      }
    }
  }

  @Test
  public void withKerberosTheTokensSayWhoItIs() throws IOException {
    kerberos = new Kerberos(List.of(), 0, 0);
    assertThat(masterAndAgent())
        .noneMatch(context -> context.getEnvironment().containsKey("HADOOP_USER_NAME"));
  }

  @Test
  public void theNodesOwnCountOfArenasIsOverridden() throws Exception {
    for (ContainerLaunchContext context : masterAndAgent()) {
      assertThat(environmentOf(context)).containsEntry("MALLOC_ARENA_MAX", "1");
    }
  }

  @Test
  public void theRuntimesVariablesAndNoOthersReachTheNodeManager() throws IOException {
    Map<String, String> docker =
        Map.of(
            RUNTIME + "TYPE", "docker",
            RUNTIME + "DOCKER_IMAGE", "registry:5000/ml/java-17@sha256:0a",
            RUNTIME + "DOCKER_MOUNTS", "/opt/hadoop:/opt/hadoop:ro,/a b:/c:rw+rshared");
    docker.forEach((name, value) -> values.put("weft.env." + name, value));
    values.put("weft.env.OTHER", "$x");
    for (ContainerLaunchContext context : masterAndAgent()) {
      assertThat(context.getEnvironment()).containsAllEntriesOf(docker).doesNotContainKey("OTHER");
    }
  }

  @Test
  public void aRuntimesValueThatWouldNotStayTextIsRefused() {
    for (String value : List.of("$a", "`a`", "a\"", "a\\", "a\nb", "{{a}}", "<LOG_DIR>")) {
      values.put("weft.env." + RUNTIME + "TYPE", value);
      assertThatThrownBy(this::masterAndAgent)
          .isInstanceOf(BadSettingException.class)
          .hasMessageContaining(RUNTIME + "TYPE");
    }
  }

  @Test
  public void anImagesOwnEntryPointIsRefused() {
    values.put("weft.env." + RUNTIME + "DOCKER_RUN_OVERRIDE_DISABLE", "true");
    assertThatThrownBy(this::masterAndAgent).hasMessageContaining("entry point");
  }

  @Test
  public void hadoopsNativeLibrariesComeAfterTheJobsOwn() throws Exception {
    assertThat(libraryPaths())
        .containsExactly(
            "/hadoop/lib/native:/node", folder.getRoot() + "/own:/hadoop/lib/native:/node");

    conf.set(
        "mapreduce.admin.user.env",
        "A=b,LD_LIBRARY_PATH=$HADOOP_COMMON_HOME/so:/hdp/${hdp.version}/native:/lzo,C=d");
    assertThat(libraryPaths()).first().isEqualTo("/hadoop/so:/lzo:/node");

    conf.set("mapreduce.admin.user.env.LD_LIBRARY_PATH", "/one,two");
    assertThat(libraryPaths()).first().isEqualTo("/one,two:/node");
  }

  private List<String> libraryPaths() throws Exception {
    List<ContainerLaunchContext> both = masterAndAgent();
    return List.of(
        environmentOf(both.get(0)).get("LD_LIBRARY_PATH"),
        environmentOf(both.get(1)).get("LD_LIBRARY_PATH"));
  }

  private List<ContainerLaunchContext> masterAndAgent() throws IOException {
    JobSpec job =
        new JobSpec(
            "",
            "",
            user,
            values,
            new JobType.Training(TrainingMethod.GRADIENT, Target.BINARY, null),
            List.of(),
            folder.getRoot().toURI().toString(),
            Map.of(),
            List.of(),
            List.of(),
            Map.of(),
            List.of(),
            List.of("own"),
            kerberos,
            Map.of());
    ContainerLaunch launch = new ContainerLaunch(job, conf);
    return List.of(
        launch.ofMaster(new Credentials()),
        launch.ofAgent(
            "worker-0", new MasterAddress(1, new Address("localhost", 1)), new Credentials()));
  }

  private Map<String, String> environmentOf(ContainerLaunchContext context) throws Exception {
    StringBuilder script = new StringBuilder("set -e\n");
    context
        .getEnvironment()
        .forEach((name, value) -> script.append("export %s=\"%s\"\n".formatted(name, value)));
    // By default the NodeManager's admin-env appends its own value to the container's.
    script.append("export MALLOC_ARENA_MAX=\"$MALLOC_ARENA_MAX:4\"\n");
    script.append("exec bash -c \"" + context.getCommands().get(0) + "\"");
    String expanded =
        script
            .toString()
            .replace("<LOG_DIR>", folder.getRoot().toString())
            .replace("<CPS>", ":")
            .replace("{{", "$")
            .replace("}}", "");
    ProcessBuilder shell = new ProcessBuilder("bash", "-c", expanded).directory(folder.getRoot());
    shell.environment().put("JAVA_HOME", folder.getRoot().toString());
    shell.environment().put("HADOOP_COMMON_HOME", "/hadoop");
    shell.environment().put("LD_LIBRARY_PATH", "/node");
    assertThat(shell.start().waitFor()).isZero();
    return Splitter.on('\0')
        .omitEmptyStrings()
        .withKeyValueSeparator(Splitter.on('=').limit(2))
        .split(Files.readString(folder.getRoot().toPath().resolve("weft.out"), UTF_8));
  }
}
