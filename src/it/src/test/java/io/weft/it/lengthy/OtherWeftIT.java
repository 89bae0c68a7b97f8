package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Summary;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.Rule;
import org.junit.Test;

/** A node whose Java puts another release of Weft first on the class path. */
public class OtherWeftIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void itsContainerFailsTheJobAtOnceWithBothVersions() throws IOException {
    Path home = workspace.newFolder().toPath();
    Path other = Files.copy(Build.WEFT_JAR, home.resolve("other.jar"));
    try (FileSystem jar = FileSystems.newFileSystem(other)) {
      Files.writeString(jar.getPath("io/weft/boot/version.properties"), "version=0.0.9");
    }
    Path java = Files.createDirectory(home.resolve("bin")).resolve("java");
    Files.writeString(
        java,
        """
        #!/bin/sh
        case $CONTAINER_ID in *_000001) ;; *) CLASSPATH=%s:$CLASSPATH ;; esac
        exec '%s' "$@"
        """
            .formatted(other, Build.JAVA));
    assertThat(java.toFile().setExecutable(true)).isTrue();

    Summary summary =
        workspace
            .start(workspace.script("true").with("--workers 1").with("--java-home", home))
            .finish()
            .expect(1)
            .summary();

    assertThat(summary.diagnostics())
        .contains(
            "worker-0",
            "submitted by Weft " + System.getProperty("weft.version"),
            "has Weft 0.0.9",
            other.toString());
    assertThat(summary.recoveries()).as("retries").isEmpty();
  }
}
