package io.weft.checkpoint;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import com.google.common.net.UrlEscapers;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSClient;
import org.apache.hadoop.hdfs.DFSUtilClient;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HAUtilClient;
import org.apache.hadoop.hdfs.client.HdfsClientConfigKeys;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.net.NetUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the URL from which the NameNode's WebHDFS serves a file. It grants no access by itself. */
public final class WebHdfsLink {
  private static final Logger LOG = LoggerFactory.getLogger(WebHdfsLink.class);

  private WebHdfsLink() {}

  /** Empty unless the file is on HDFS, and the configuration gives its NameNode's web port. */
  public static Optional<String> to(Path file, Configuration conf) {
    try {
      if (!(file.getFileSystem(conf) instanceof DistributedFileSystem hdfs)) {
        return Optional.empty();
      }
      return at(nameNodeOf(hdfs.getUri(), conf), file.toUri().getPath(), conf);
    } catch (IOException | RuntimeException e) {
      LOG.warn("Found no link to {}: {}", file, e.toString());
      return Optional.empty();
    }
  }

  /** Of several NameNodes, the one that answers now. A standby would refuse the request. */
  private static InetSocketAddress nameNodeOf(URI hdfs, Configuration conf) throws IOException {
    if (!HAUtilClient.isLogicalUri(conf, hdfs)) {
      return DFSUtilClient.getNNAddress(hdfs.getAuthority());
    }
    try (DFSClient client = new DFSClient(hdfs, conf)) {
      client.exists("/");
      return RPC.getServerAddress(client.getNamenode());
    }
  }

  /** {@code nameNode} is the address of its RPC port. */
  static Optional<String> at(InetSocketAddress nameNode, String path, Configuration conf) {
    boolean isSecure = "HTTPS_ONLY".equals(conf.get("dfs.http.policy"));
    String key =
        isSecure
            ? HdfsClientConfigKeys.DFS_NAMENODE_HTTPS_ADDRESS_KEY
            : HdfsClientConfigKeys.DFS_NAMENODE_HTTP_ADDRESS_KEY;
    // A NameNode's keys all have the same suffix: its name service and its own id, or nothing.
    String suffix =
        conf
            .getPropsWithPrefix(HdfsClientConfigKeys.DFS_NAMENODE_RPC_ADDRESS_KEY + ".")
            .entrySet()
            .stream()
            .filter(
                rpc ->
                    NetUtils.createSocketAddr(rpc.getValue().strip(), nameNode.getPort())
                        .equals(nameNode))
            .map(rpc -> "." + rpc.getKey())
            .findAny()
            .orElse("");
    int usualPort =
        isSecure
            ? HdfsClientConfigKeys.DFS_NAMENODE_HTTPS_PORT_DEFAULT
            : HdfsClientConfigKeys.DFS_NAMENODE_HTTP_PORT_DEFAULT;
    HostAndPort web =
        HostAndPort.fromString(conf.getTrimmed(key + suffix, conf.getTrimmed(key, "0.0.0.0")))
            .withDefaultPort(usualPort);
    String host = web.getHost().equals("0.0.0.0") ? nameNode.getHostString() : web.getHost();
    String escaped =
        Splitter.on('/')
            .splitToStream(path)
            .map(UrlEscapers.urlFormParameterEscaper()::escape)
            .collect(Collectors.joining("/"))
            .replace("+", "%20");
    return web.getPort() == 0
        ? Optional.empty()
        : Optional.of(
            "%s://%s/webhdfs/v1%s?op=OPEN"
                .formatted(
                    isSecure ? "https" : "http",
                    HostAndPort.fromParts(host, web.getPort()),
                    escaped));
  }
}
