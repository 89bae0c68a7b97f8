package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** The release archive, in a path with spaces, for a user who is not root. */
public class ArchiveIT {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private Path home;

  @Before
  public void unpack() throws IOException {
    Path place = folder.newFolder("my tools").toPath();
    String name = "weft-" + System.getProperty("weft.version");
    run("tar", "-xf", Build.WEFT_JAR.resolveSibling(name + ".tar.gz"), "-C", place).expect(0);
    home = place.resolve(name);
    run("chmod", "a+rwx", folder.getRoot(), place).expect(0);
  }

  @Test
  public void itRunsTheDemoAndHasWhatTheManualNames() throws IOException {
    Path link =
        Files.createSymbolicLink(
            folder.getRoot().toPath().resolve("weft"), home.resolve("bin/weft"));
    assertThat(asUser(link, "--version").expect(0).out())
        .isEqualTo("weft " + System.getProperty("weft.version") + "\n");

    assertThat(asUser(link, "demo").expect(0).out())
        .contains(
            "No row was lost", "worker-1: training stalled", "server-0: training stalled", "AUC");

    asUser(
            Build.JAVA.resolveSibling("javac"),
            "-cp",
            home.resolve("weft.jar"),
            "-d",
            "classes",
            home.resolve("examples/trainer/src/main/java/example/Huber.java"))
        .expect(0);
    assertThat(
            List.of(
                "conf/weft-site.xml",
                "lib/weft-blas.jar",
                "lib/weft-xgboost.jar",
                "examples/oozie/workflow.xml",
                "docs/options.md",
                "LICENSE",
                "NOTICE"))
        .allMatch(name -> Files.isRegularFile(home.resolve(name)));
    assertThat(
            Pattern.compile("[\\w.-]+\\.txt")
                .matcher(Files.readString(home.resolve("NOTICE")))
                .results()
                .map(name -> home.resolve("licenses").resolve(name.group())))
        .isNotEmpty()
        .allMatch(Files::isRegularFile);
    assertThat(Files.readString(home.resolve("licenses/hadoop.txt")))
        .contains("hadoop-common")
        .doesNotContain("Unknown license");
  }

  private Result asUser(Object... words) {
    boolean root = System.getProperty("user.name").equals("root");
    return run(
        Stream.concat(
                root
                    ? Stream.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups")
                    : Stream.of(),
                Stream.of(words))
            .toArray());
  }

  private Result run(Object... words) {
    try (Child child = new Child(folder.getRoot().toPath(), Map.of(), List.of(words))) {
      return child.result();
    }
  }
}
