package io.weft.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.io.Closer;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.core.hdfs.HdfsSettings;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.datanode.DataNodeFaultInjector;
import org.junit.After;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.rules.Timeout;

/**
 * A DataNode's port falls silent, as when its host has vanished. HDFS's own time-outs are set
 * beyond the test's, so a client that waits for one of them fails it.
 */
public class VanishedDataNodeTest {
  private static final byte[] CONTENT = "content".getBytes(UTF_8);

  @Rule public final TemporaryFolder storage = new TemporaryFolder();
  @Rule public final Timeout neverHang = Timeout.seconds(180);

  private final Closer closer = Closer.create();
  private MiniDFSCluster cluster;
  private StrictFileSystem fs;

  @Before
  public void startCluster() throws IOException {
    Configuration conf = new Configuration();
    conf.setInt("dfs.client.socket-timeout", 600_000);
    cluster = new MiniDFSCluster.Builder(conf, storage.getRoot()).numDataNodes(3).build();
    Configuration client = new Configuration(cluster.getConfiguration(0));
    HdfsSettings.avoidVanishedDataNodes(client);
    client.setBoolean("fs.hdfs.impl.disable.cache", true);
    fs = StrictFileSystem.of(client, new Path("/"));
  }

  @After
  public void stopCluster() throws IOException {
    closer.close();
    fs.hadoop().close();
    cluster.close();
  }

  @Test
  public void readsAndWritesGoRoundIt() throws IOException {
    Path before = new Path("/before");
    try (OutputStream out = cluster.getFileSystem().create(before)) {
      out.write(CONTENT);
    }
    int port = cluster.getDataNodes().get(0).getXferPort();
    cluster.stopDataNode(0);
    silence(port);

    // The NameNode orders a block's nodes at random.
    for (int i = 0; i < 12; i++) {
      assertThat(fs.read(before)).isEqualTo(CONTENT);
      fs.write(new Path("/after-" + i), CONTENT);
      assertThat(fs.read(new Path("/after-" + i))).isEqualTo(CONTENT);
    }
  }

  @Test
  public void aWriteThatIsUnderWayStartsOver() throws Exception {
    CountDownLatch stuck = new CountDownLatch(1);
    CountDownLatch ended = new CountDownLatch(1);
    DataNodeFaultInjector usual = DataNodeFaultInjector.get();
    closer.register(() -> DataNodeFaultInjector.set(usual));
    closer.register(ended::countDown);
    DataNodeFaultInjector.set(
        new DataNodeFaultInjector() {
          @Override
          public void delaySendingAckToUpstream(String upstream) {
            DataNodeFaultInjector.set(usual);
            stuck.countDown();
            Uninterruptibles.awaitUninterruptibly(ended);
          }
        });
    Path file = new Path("/file");
    FutureTask<byte[]> writing =
        new FutureTask<>(
            () -> {
              fs.write(file, CONTENT);
              return fs.read(file);
            });
    new Thread(writing).start();
    stuck.await();
    assertThatThrownBy(() -> writing.get(3, TimeUnit.SECONDS))
        .as("a write that is only slow goes on")
        .isInstanceOf(TimeoutException.class);

    // Its links stay open, and it takes no new ones.
    DataNode node = cluster.getDataNodes().get(0);
    int port = node.getXferPort();
    ((Closeable)
            FieldUtils.readField(FieldUtils.readField(node, "xserver", true), "peerServer", true))
        .close();
    silence(port);

    assertThat(writing.get()).isEqualTo(CONTENT);
  }

  /** Linux drops a connection's first packet once a listener's queue is full. */
  private void silence(int port) throws IOException {
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    // A closed listener keeps its port until the thread that was accepting on it has woken.
    await()
        .ignoreException(BindException.class)
        .until(() -> closer.register(new ServerSocket(port, 1, address.getAddress())).isBound());
    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 10; i++) {
                closer.register(new Socket()).connect(address, 500);
              }
            })
        .isInstanceOf(SocketTimeoutException.class);
  }
}
