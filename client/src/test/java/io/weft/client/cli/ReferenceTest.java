package io.weft.client.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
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
      Files.writeString(page.toPath(), reference());
    }
    assertThat(page)
        .as(
            "docs/options.md is out of date. Run: mvn -pl client -am test -Dtest=ReferenceTest"
                + " -Dsurefire.failIfNoSpecifiedTests=false -Dregenerate=true")
        .usingCharset(UTF_8)
        .hasContent(reference());
  }

  /** The text of {@code docs/options.md}. */
  private static String reference() {
    StringBuilder page =
        new StringBuilder(
            """
            # Options of `weft submit` and `weft predict`

            <!-- Made from the table in Options.java. ReferenceTest says how to make it again. -->

            Each option `--NAME` is also the key `weft.NAME`. A pair such as `--env K=V` is the key
            `weft.env.K`, and a switch is `true` or `false`. Each source here overrides those above it:

            1. `weft-site.xml` on the class path
            2. Hadoop's configuration, with `weft-site.xml` in `HADOOP_CONF_DIR`
            3. `--conf FILE`, a Hadoop XML file
            4. `-D key=value`
            5. Flags

            Keys outside `weft.*` go to Hadoop. `${variables}` are expanded in XML files only. A list or a
            pair may be given several times and adds up; any other option may be given once.
            """);
    for (Option.Group group : Option.Group.values()) {
      page.append("\n## ").append(group.title());
      page.append("\n\n| Option | Default | Meaning |\n|---|---|---|\n");
      for (Option<?> option : Help.inGroup(Options.ALL, group)) {
        page.append(
            "| `%s` | %s | %s |\n"
                .formatted(
                    Help.syntax(option).replace("|", "\\|"),
                    Help.fallback(option).map(value -> "`" + value + "`").orElse(""),
                    option.help().replace("|", "\\|")));
      }
    }
    return page.toString();
  }
}
