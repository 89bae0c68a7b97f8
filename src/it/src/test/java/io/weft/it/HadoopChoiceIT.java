package io.weft.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Platform;
import io.weft.it.rig.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/**
 * Which Hadoop {@code bin/weft} runs on. Stand-ins play Hadoop's script, and a Java that prints its
 * arguments. No cluster.
 */
public class HadoopChoiceIT {
  private static final String BUNDLED = Platform.BUILT.jars();

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final Map<String, String> environment = new HashMap<>();
  private Path home;
  private String installed;

  @Before
  public void makeAJava() throws IOException {
    home = folder.getRoot().toPath().resolve("a hadoop");
    installed = home + "/common/*";
    environment.put("JAVA_HOME", folder.getRoot().toString());
    environment.put("HADOOP_HOME", home.toString());
    makeJava("17.0.9");
  }

  @Test
  public void anInstallationsJarsAndLibrariesAreUsedAndNoneOfTheBundled() throws IOException {
    install("3.1.1.7.1.9.0-387");
    environment.put("HADOOP_CLASSPATH", "/lzo.jar");
    assertThat(weft("submit").out())
        .contains(installed + ":/lzo.jar", home + "/lib/native")
        .doesNotContain(BUNDLED, Build.CLUSTER_JAR.toString());

    environment.remove("HADOOP_HOME");
    environment.put("PATH", home + "/bin:" + System.getenv("PATH"));
    assertThat(weft("submit").out()).contains(installed).doesNotContain(BUNDLED);
  }

  @Test
  public void withoutAnInstallationHadoopClasspathAddsJarsOrNamesAWholeHadoop() throws IOException {
    environment.put("HADOOP_CLASSPATH", "/lzo.jar");
    assertThat(weft("submit").out()).contains(BUNDLED + ":/lzo.jar");

    install("3.3.6");
    Files.delete(home.resolve("bin/hadoop"));
    environment.put("HADOOP_CLASSPATH", installed);
    assertThat(weft("submit").out()).contains(installed).doesNotContain(BUNDLED);
  }

  @Test
  public void theLocalClusterAndWhoeverAsksGetTheBundledJars() throws IOException {
    install("3.3.6");
    environment.put("HADOOP_CLASSPATH", installed);
    assertThat(weft("demo").out()).contains(BUNDLED).doesNotContain(installed);
    environment.put("WEFT_HADOOP", "bundled");
    assertThat(weft("submit").out()).contains(BUNDLED).doesNotContain(installed);
  }

  @Test
  public void anInstallationThatIsTooOldIsPassedOverWithAWarning() throws IOException {
    install("3.0.0-cdh6.3.2");
    assertPassedOver("Hadoop 3.0.0");
  }

  @Test
  public void anInstallationThatThisJavaCannotRunIsPassedOverWithAWarning() throws IOException {
    install("3.4.2");
    makeJava("25.0.2");
    assertPassedOver("Java 25");
  }

  @Test
  public void anInstallationWhoseScriptFailsIsPassedOverWithAWarning() throws IOException {
    script(home.resolve("bin/hadoop"), "exit 1");
    assertPassedOver("classpath failed");
  }

  private void assertPassedOver(String reason) {
    Result result = weft("submit");
    assertThat(result.out()).contains(BUNDLED).doesNotContain(installed);
    assertThat(result.err()).contains(reason);
  }

  private void makeJava(String version) throws IOException {
    script(
        folder.getRoot().toPath().resolve("bin/java"),
        // The command's own JVM gets its class path in a file of arguments, from the JVM before it.
        "echo 'openjdk version \""
            + version
            + "\"' \"$@\" \"$LD_LIBRARY_PATH\"; case $* in *@/dev/fd/99*) cat /dev/fd/99 ;; esac");
  }

  private void install(String version) throws IOException {
    Files.createFile(
        Files.createDirectories(home.resolve("common"))
            .resolve("hadoop-common-" + version + ".jar"));
    script(
        home.resolve("bin/hadoop"),
        "case $1 in classpath) echo \"%s:$HADOOP_CLASSPATH\";; jnipath) echo '%s/lib/native';; esac"
            .formatted(installed, home));
  }

  private static void script(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    assertThat(Files.writeString(file, "#!/bin/sh\n" + text + "\n").toFile().setExecutable(true))
        .isTrue();
  }

  private Result weft(String command) {
    try (Child child =
        new Child(folder.getRoot().toPath(), environment, List.of(Build.SCRIPT, command))) {
      return child.result().expect(0);
    }
  }
}
