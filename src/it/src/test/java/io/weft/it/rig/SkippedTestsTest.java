package io.weft.it.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class SkippedTestsTest {
  private static final Instant BEGAN = Instant.parse("2020-01-01T00:00:00Z");

  @Rule public final TemporaryFolder root = new TemporaryFolder();

  @Test
  public void listsThisBuildsSkipsFromEveryModuleWithTheirReasons() throws Exception {
    report("data", "surefire", "A", "<skipped message=\"It needs Linux.\"/>");
    report("data", "surefire", "Passed", "");
    report(
        "src/it",
        "failsafe",
        "B",
        "<skipped>org.junit.AssumptionViolatedException: It needs a9a.\n\tat B.test</skipped>");
    Path stale = report("src/it", "failsafe", "Stale", "<skipped message=\"Long ago.\"/>");
    Files.setLastModifiedTime(stale, FileTime.from(BEGAN.minusSeconds(1)));

    assertThat(SkippedTests.since(BEGAN, root.getRoot().toPath()))
        .containsExactly("A#test: It needs Linux.", "B#test: It needs a9a.");
  }

  private Path report(String module, String plugin, String name, String body) throws IOException {
    Path home = root.getRoot().toPath().resolve(module);
    Path folder = Files.createDirectories(home.resolve("target/" + plugin + "-reports"));
    Files.writeString(home.resolve("pom.xml"), "");
    return Files.writeString(
        folder.resolve("TEST-" + name + ".xml"),
        "<testsuite><testcase name=\"test\" classname=\"%s\">%s</testcase></testsuite>"
            .formatted(name, body));
  }
}
