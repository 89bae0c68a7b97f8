package io.weft.core.hdfs;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import javax.net.SocketFactory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.client.HdfsClientConfigKeys;
import org.apache.hadoop.hdfs.protocol.ClientProtocol;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.net.NetUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out whether DataNodes can be reached, by connecting to them. The NameNode goes on handing
 * out a vanished one for ten minutes. Safe for any thread.
 */
public final class DataNodeProbe {
  private static final Logger LOG = LoggerFactory.getLogger(DataNodeProbe.class);

  /** Long enough for TCP to send a lost first packet again. */
  private static final int CONNECT_MILLIS = 2000;

  private final Cache<String, Boolean> reached =
      CacheBuilder.newBuilder().expireAfterWrite(Duration.ofSeconds(2)).build();
  private final Cache<String, Boolean> missed =
      CacheBuilder.newBuilder().expireAfterWrite(Duration.ofSeconds(60)).build();
  private final SocketFactory sockets;
  private final boolean byName;

  public DataNodeProbe(Configuration conf) {
    sockets = NetUtils.getSocketFactory(conf, ClientProtocol.class);
    byName = conf.getBoolean(HdfsClientConfigKeys.DFS_CLIENT_USE_DN_HOSTNAME, false);
  }

  /** Blocks for up to two seconds, unless a recent answer is known. */
  public boolean isReachable(DatanodeInfo node) {
    String address = node.getXferAddr(byName);
    if (missed.getIfPresent(address) != null) {
      return false;
    }
    if (reached.getIfPresent(address) != null) {
      return true;
    }
    try (Socket socket = sockets.createSocket()) {
      socket.connect(NetUtils.createSocketAddr(address), CONNECT_MILLIS);
      reached.put(address, true);
      return true;
    } catch (IOException e) {
      LOG.warn("The DataNode at {} cannot be reached, and is avoided: {}", address, e.toString());
      missed.put(address, true);
      return false;
    }
  }

  /** Those of a block's DataNodes that cannot be reached. */
  public List<DatanodeInfo> unreachable(LocatedBlock block) {
    return nodesOf(block).stream().filter(node -> !isReachable(node)).toList();
  }

  /**
   * The block's DataNodes. Reordering the list reorders the block's own array. It uses reflection
   * because the return type of {@link LocatedBlock#getLocations} is narrower from Hadoop 3.3 on, so
   * a direct call would not link against 3.1 or 3.2.
   */
  static List<DatanodeInfo> nodesOf(LocatedBlock block) {
    try {
      return Arrays.asList(
          (DatanodeInfo[]) LocatedBlock.class.getMethod("getLocations").invoke(block));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This Hadoop's LocatedBlock does not give its locations.", e);
    }
  }
}
