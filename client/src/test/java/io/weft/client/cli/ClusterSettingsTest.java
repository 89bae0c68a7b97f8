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

  @Rule public final ClientFixture client = new ClientFixture();

  @Test
  public void aFileSystemWithoutItsJarsIsRefusedInOneLine() {
    client.conf.set("fs.store.impl", "absent.Store");
    for (String option : new String[] {"--input", "--output", "--files", "--checkpoint-dir"}) {
      assertThat(client.check(option, "store://bucket/a")).isEqualTo(2);
      assertThat(client.err())
          .hasLineCount(1)
          .contains(option, "absent.Store", "HADOOP_CLASSPATH", "HADOOP_HOME");
    }
    assertThat(client.check("--input", "unheard://bucket/a")).isEqualTo(2);
    assertThat(client.err()).hasLineCount(1).contains("unheard", "HADOOP_CLASSPATH");
  }

  @Test
  public void aMountedFileSystemWithoutItsJarsIsRefusedInOneLine() {
    client.conf.set("fs.store.impl", "absent.Store");
    client.conf.set("fs.viewfs.mounttable.mounts.link./data", "store://bucket/");
    String[] job = client.job("--input", "viewfs://mounts/data/a");

    assertThat(client.run(ObjectArrays.concat("submit", job))).isEqualTo(2);
    assertThat(client.err()).hasLineCount(1).contains("absent.Store", "HADOOP_CLASSPATH");
  }

  @Test
  public void anAbsentCodecDoesNotStopAJobOnPlainFiles() {
    client.conf.set("io.compression.codecs", "com.hadoop.compression.lzo.LzoCodec");
    assertThat(client.check()).isZero();
  }

  @Test
  public void aRuntimesVariableThatAShellWouldChangeIsRefusedBeforeSubmission() {
    assertThat(client.check("--env", "YARN_CONTAINER_RUNTIME_DOCKER_IMAGE=$IMAGE")).isEqualTo(2);
    assertThat(client.err()).contains("YARN_CONTAINER_RUNTIME_DOCKER_IMAGE", "launch script");
  }

  @Test
  public void mapReducesLibraryPathIsFoundInTheFolderOrOnTheClassPath() throws IOException {
    client.write(
        "conf/mapred-site.xml",
        "<configuration><property><name>%s</name><value>LD_LIBRARY_PATH=/native</value></property></configuration>"
            .formatted(ADMIN_ENVIRONMENT));
    assertThat(HadoopSetup.load(client.path("conf")).get(ADMIN_ENVIRONMENT)).endsWith("/native");

    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {client.file("conf").toURI().toURL()})) {
      client.conf.setClassLoader(loader);
      assertThat(client.config().jobConf().get(ADMIN_ENVIRONMENT)).endsWith("/native");
    }
  }
}
