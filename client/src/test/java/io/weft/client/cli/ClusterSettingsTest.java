package io.weft.client.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import io.weft.client.ClientFixture;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import org.junit.Rule;
import org.junit.Test;

/** What the client makes of a real cluster's configuration. */
public class ClusterSettingsTest {
  private static final String ADMIN_ENVIRONMENT = "mapreduce.admin.user.env";

  @Rule public final ClientFixture bench = new ClientFixture();

  @Test
  public void aFileSystemWithoutItsJarsIsRefusedInOneLine() {
    bench.conf.set("fs.store.impl", "absent.Store");
    for (String option : new String[] {"--input", "--output", "--files", "--checkpoint-dir"}) {
      assertThat(bench.check(option, "store://bucket/a")).isEqualTo(2);
      assertThat(bench.err())
          .hasLineCount(1)
          .contains(option, "absent.Store", "HADOOP_CLASSPATH", "HADOOP_HOME");
    }
    assertThat(bench.check("--input", "unheard://bucket/a")).isEqualTo(2);
    assertThat(bench.err()).hasLineCount(1).contains("unheard", "HADOOP_CLASSPATH");
  }

  @Test
  public void soIsOneThatIsMountedInViewFs() {
    bench.conf.set("fs.store.impl", "absent.Store");
    bench.conf.set("fs.viewfs.mounttable.mounts.link./data", "store://bucket/");
    String[] job = bench.job("--input", "viewfs://mounts/data/a");

    assertThat(bench.run(ObjectArrays.concat("submit", job))).isEqualTo(2);
    assertThat(bench.err()).hasLineCount(1).contains("absent.Store", "HADOOP_CLASSPATH");
  }

  @Test
  public void anAbsentCodecDoesNotStopAJobOnPlainFiles() {
    bench.conf.set("io.compression.codecs", "com.hadoop.compression.lzo.LzoCodec");
    assertThat(bench.check()).isZero();
  }

  @Test
  public void aRuntimesVariableThatAShellWouldChangeIsRefusedBeforeSubmission() {
    assertThat(bench.check("--env", "YARN_CONTAINER_RUNTIME_DOCKER_IMAGE=$IMAGE")).isEqualTo(2);
    assertThat(bench.err()).contains("YARN_CONTAINER_RUNTIME_DOCKER_IMAGE", "launch script");
  }

  @Test
  public void mapReducesLibraryPathIsFoundInTheFolderOrOnTheClassPath() throws IOException {
    bench.write(
        "conf/mapred-site.xml",
        "<configuration><property><name>%s</name><value>LD_LIBRARY_PATH=/native</value></property></configuration>"
            .formatted(ADMIN_ENVIRONMENT));
    assertThat(HadoopSetup.load(bench.path("conf")).get(ADMIN_ENVIRONMENT)).endsWith("/native");

    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {bench.file("conf").toURI().toURL()})) {
      bench.conf.setClassLoader(loader);
      assertThat(bench.config().jobConf().get(ADMIN_ENVIRONMENT)).endsWith("/native");
    }
  }
}
