package io.weft.it.versions;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Daemons;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Platform;
import io.weft.it.rig.Result;
import io.weft.it.rig.Submission;
import java.util.List;
import java.util.Map;
import org.junit.ClassRule;
import org.junit.Rule;
import org.junit.Test;

/** A cluster of Hadoop 3.3.6 whose daemons, and by default its containers, run on Java 8. */
public class JavaEightIT {
  private static final Platform OLD = Platform.of("3.3.6", 8);

  @ClassRule public static final Daemons DAEMONS = new Daemons(OLD, 1);

  @Rule public final Workspace workspace = new Workspace(DAEMONS::cluster);

  @Test
  public void theClientSaysInOneLineWhatItNeeds() {
    Result result = submit(OLD, workspace.logistic()).expect(2);

    assertThat(result.err().lines())
        .singleElement()
        .asString()
        .contains("needs Java 17", "has Java 1.8.0", "JAVA_HOME", "--java-home");
  }

  @Test
  public void aContainerIsRefusedWithBothVersions() {
    assertThat(
            workspace
                .start(workspace.logistic().with("--workers 1 --max-restarts 1"))
                .finish()
                .expect(1)
                .summary()
                .diagnostics())
        .hasLineCount(1)
        .contains("needs Java 17", "localhost has Java 1.8.0", "--java-home", "--archives");
  }

  @Test
  public void aJavaHomeWithoutAJavaIsNamed() {
    assertThat(
            workspace
                .start(
                    workspace
                        .logistic()
                        .with("--workers 1 --max-restarts 0 --java-home /opt/absent"))
                .finish()
                .expect(1)
                .summary()
                .diagnostics())
        .hasLineCount(1)
        .contains("/opt/absent/bin/java", "--java-home");
  }

  @Test
  public void aJavaThatIsShippedAsAnArchiveRunsTheJob() {
    String pack =
        "\"$0\" --add-modules java.se,jdk.security.auth,jdk.unsupported --output jdk-17; tar -cf"
            + " jdk.tar jdk-17";
    try (Child child =
        new Child(
            workspace.getRoot().toPath(),
            Map.of(),
            List.of("sh", "-ec", pack, Build.JAVA.resolveSibling("jlink")))) {
      child.result().expect(0);
    }

    Result result =
        submit(
            Platform.of("3.3.6", 17),
            workspace.logistic().with("--workers 1 --archives jdk.tar#jdk --java-home jdk/jdk-17"));

    workspace.assertTrained(result.expect(0).summary());
  }

  private Result submit(Platform client, Submission submission) {
    try (Child child =
        client.yarnJar(
            workspace.getRoot().toPath(),
            workspace.cluster().confFolder(),
            Build.WEFT_JAR,
            submission.words())) {
      return child.result();
    }
  }
}
