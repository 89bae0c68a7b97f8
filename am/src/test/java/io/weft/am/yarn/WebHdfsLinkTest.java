package io.weft.am.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import org.apache.hadoop.conf.Configuration;
import org.junit.Test;

/** The link goes to the web port of the NameNode that has answered. */
public class WebHdfsLinkTest {
  private static final InetSocketAddress NAME_NODE = new InetSocketAddress("localhost", 8021);

  private final Configuration conf = new Configuration(false);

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
  public void anUnknownPortGivesNone() {
    conf.set("dfs.namenode.http-address", "localhost:0");
    assertThat(WebHdfsLink.at(NAME_NODE, "/r", conf)).isEmpty();
  }
}
