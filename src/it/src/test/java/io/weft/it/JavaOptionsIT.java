package io.weft.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Build;
import io.weft.it.rig.Child;
import io.weft.it.rig.Result;
import java.util.List;
import java.util.Map;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** {@code bin/weft} under the options that the user's environment gives every JVM. No cluster. */
public class JavaOptionsIT {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  @Test
  public void theUsersOwnCollectorIsTaken() {
    for (String variable : List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")) {
      assertThat(version(variable, "-XX:+UseG1GC").expect(0).out()).startsWith("weft ");
    }
  }

  @Test
  public void aJavaThatCannotStartIsARefusalAndNotAFailedJob() {
    assertThat(version("JAVA_TOOL_OPTIONS", "-Xbogus").expect(2).err())
        .contains("does not start", "-Xbogus");
  }

  private Result version(String variable, String options) {
    try (Child weft =
        new Child(
            folder.getRoot().toPath(),
            Map.of(variable, options),
            List.of(Build.SCRIPT, "--version"))) {
      return weft.result();
    }
  }
}
