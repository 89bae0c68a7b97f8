package io.weft.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.hdfs.HdfsSettings;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.qjournal.MiniQJMHACluster;
import org.apache.hadoop.hdfs.server.namenode.ha.HATestUtil;
import org.apache.hadoop.hdfs.server.namenode.ha.ObserverReadProxyProvider;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.rules.Timeout;

/** One process writes a file, and tells another, whose reads go to an observer that lags. */
public class ObserverNameNodeTest {
  @Rule public final TemporaryFolder storage = new TemporaryFolder();
  @Rule public final Timeout neverHang = Timeout.seconds(180);

  @Test
  public void aReaderSeesWhatAnotherProcessHasJustWritten() throws Exception {
    Configuration conf = new Configuration();
    conf.set(MiniDFSCluster.HDFS_MINIDFS_BASEDIR, storage.getRoot().toString());
    conf.setBoolean("dfs.namenode.state.context.enabled", true);
    MiniQJMHACluster cluster = HATestUtil.setUpObserverCluster(conf, 1, 0, false);
    MiniDFSCluster hdfs = cluster.getDfsCluster();
    conf.setBoolean("fs.hdfs.impl.disable.cache", true);
    try (FileSystem writer =
        HATestUtil.configureObserverReadFs(hdfs, conf, ObserverReadProxyProvider.class, false)) {
      Configuration tuned = new Configuration(conf);
      HdfsSettings.readLatestWrites(tuned);
      try (FileSystem stock = FileSystem.get(writer.getUri(), conf);
          FileSystem ours = FileSystem.get(writer.getUri(), tuned)) {
        Path mark = new Path("/_SUCCESS");
        assertThat(catchUpUntil(hdfs, start(() -> stock.exists(mark) || ours.exists(mark))))
            .isFalse();

        writer.create(mark, (short) 1).close();
        assertThat(stock.exists(mark)).as("the observer lags").isFalse();
        Future<Boolean> seen = start(() -> ours.exists(mark));
        assertThatThrownBy(() -> seen.get(1, TimeUnit.SECONDS))
            .isInstanceOf(TimeoutException.class);
        assertThat(catchUpUntil(hdfs, seen)).isTrue();
      }
    } finally {
      cluster.shutdown();
    }
  }

  private static Future<Boolean> start(Callable<Boolean> look) {
    FutureTask<Boolean> task = new FutureTask<>(look);
    new Thread(task).start();
    return task;
  }

  private static boolean catchUpUntil(MiniDFSCluster hdfs, Future<Boolean> look) throws Exception {
    while (!look.isDone()) {
      hdfs.rollEditLogAndTail(0);
    }
    return look.get();
  }
}
