package io.weft.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetSocketAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.server.namenode.ha.HATestUtil;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** The link goes to the web port of the NameNode that has answered. */
public class WebHdfsLinkTest {
  private static final InetSocketAddress NAME_NODE = new InetSocketAddress("localhost", 8021);

  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  private final Configuration conf = new HdfsConfiguration();

  @Test
  public void byDefaultItIsTheUsualPortOfThatHost() {
    assertThat(WebHdfsLink.at(NAME_NODE, "/a b/ü+?/report.html", conf))
        .contains("http://localhost:9870/webhdfs/v1/a%20b/%C3%BC%2B%3F/report.html?op=OPEN");
  }

  @Test
  public void ofAPairItIsThatNameNodesOwn() {
    conf.set("dfs.http.policy", "HTTPS_ONLY");
    for (int node = 0; node < 2; node++) {
      conf.set("dfs.namenode.rpc-address.main.nn" + node, "localhost:" + (8020 + node));
      conf.set("dfs.namenode.https-address.main.nn" + node, "web" + node + ":50470");
    }
    assertThat(WebHdfsLink.at(NAME_NODE, "/r", conf))
        .contains("https://web1:50470/webhdfs/v1/r?op=OPEN");
  }

  @Test
  public void withTwoNameNodesItLeadsToTheActiveOne() throws IOException {
    Configuration cluster = new HdfsConfiguration();
    cluster.set(MiniDFSCluster.HDFS_MINIDFS_BASEDIR, folder.getRoot().toString());
    try (MiniDFSCluster pair =
        new MiniDFSCluster.Builder(cluster)
            .nnTopology(MiniDFSNNTopology.simpleHATopology())
            .numDataNodes(0)
            .build()) {
      pair.transitionToActive(1);
      HATestUtil.setFailoverConfigurations(pair, conf, "main");
      conf.setBoolean("fs.hdfs.impl.disable.cache", true);
      conf.set("dfs.namenode.http-address.main.nn1", "standby:1");
      conf.set("dfs.namenode.http-address.main.nn2", "active:2");

      assertThat(WebHdfsLink.to(new Path("hdfs://main/r"), conf))
          .contains("http://active:2/webhdfs/v1/r?op=OPEN");
    }
  }

  @Test
  public void anUnknownPortGivesNone() {
    conf.set("dfs.namenode.http-address", "localhost:0");
    assertThat(WebHdfsLink.at(NAME_NODE, "/r", conf)).isEmpty();
  }
}
