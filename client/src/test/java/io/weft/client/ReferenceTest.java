package io.weft.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.Test;

public class ReferenceTest {
  @Test
  public void thePageMatchesTheTable() throws IOException {
    File page = new File("../docs/options.md");
    if (Boolean.getBoolean("regenerate")) {
      Files.createDirectories(page.toPath().getParent());
      Files.writeString(page.toPath(), Help.reference());
    }
    assertThat(page)
        .as(
            "docs/options.md is out of date. Run: mvn -pl client -am test -Dtest=ReferenceTest"
                + " -Dsurefire.failIfNoSpecifiedTests=false -Dregenerate=true")
        .usingCharset(UTF_8)
        .hasContent(Help.reference());
  }
}
