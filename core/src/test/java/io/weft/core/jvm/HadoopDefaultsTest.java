package io.weft.core.jvm;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import java.io.IOException;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.junit.Test;

public class HadoopDefaultsTest {
  @Test
  public void hadoopReadsTheSameFromTheShortenedFiles() throws IOException {
    for (String name : List.of("core-default.xml", "yarn-default.xml")) {
      URL whole = Resources.getResource(name);
      URL shortened = new HadoopDefaults().shorten(name, whole);

      assertThat(entriesOf(shortened)).hasSizeGreaterThan(200).isEqualTo(entriesOf(whole));
      assertThat(Resources.toByteArray(shortened).length)
          .isLessThan(Resources.toByteArray(whole).length / 2);
    }
  }

  @Test
  public void onlyPlainDescriptionsGo() {
    assertThat(HadoopDefaults.withoutDescriptions("<a><description>x</description><b/></a>"))
        .isEqualTo("<a><b/></a>");
    for (String kept :
        List.of(
            "<!-- <description> --><value>1</value><!-- </description> -->",
            "<value><![CDATA[<description>x</description>]]></value>",
            "<description>a <b>c</b></description>",
            "<description>never closed",
            "<!-- never closed <description>x</description>")) {
      assertThat(HadoopDefaults.withoutDescriptions(kept)).isEqualTo(kept);
    }
  }

  private static Map<String, String> entriesOf(URL file) {
    Configuration conf = new Configuration(false);
    conf.addResource(file);
    Map<String, String> entries = new TreeMap<>();
    conf.forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
    return entries;
  }

  @Test
  public void aUsersOwnFileIsLeftAlone() {
    URL any = Resources.getResource("core-default.xml");
    assertThat(new HadoopDefaults().shorten("model-default.xml", any)).isSameAs(any);
  }
}
