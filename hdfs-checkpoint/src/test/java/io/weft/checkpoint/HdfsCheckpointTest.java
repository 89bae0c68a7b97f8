package io.weft.checkpoint;

import java.io.IOException;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.protocol.ExtendedBlock;
import org.junit.AfterClass;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** The contract on HDFS, and the damage that only HDFS reports. */
public class HdfsCheckpointTest extends FileSystemContract {
  @ClassRule public static final TemporaryFolder STORAGE = new TemporaryFolder();

  private static MiniDFSCluster cluster;

  @BeforeClass
  public static void startCluster() throws IOException {
    Configuration conf = new Configuration();
    // The defaults wait seconds for a lost block, and 400 ms to close a file that is not yet whole.
    conf.setInt("dfs.client.retry.window.base", 1);
    conf.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 2);
    conf.setInt("dfs.client.block.write.locateFollowingBlock.retries", 15);
    cluster = new MiniDFSCluster.Builder(conf, STORAGE.getRoot()).build();
  }

  @AfterClass
  public static void stopCluster() {
    cluster.close();
  }

  @Override
  Configuration configuration() {
    return cluster.getConfiguration(0);
  }

  @Override
  Path newRoot() {
    return new Path("/jobs/" + UUID.randomUUID());
  }

  @Test
  public void aCorruptBlockIsDamage() throws IOException {
    Checkpoint checkpoint = commit(1);
    Path file = new Path(checkpoint.path(), "b");
    cluster.corruptBlockOnDataNodes(firstBlock(file));

    assertDamaged(checkpoint, file, "HDFS's own checksum");
  }

  @Test
  public void aLostBlockIsDamage() throws IOException {
    Checkpoint checkpoint = commit(1);
    Path file = new Path(checkpoint.path(), "b");
    cluster.corruptBlockOnDataNodesByDeletingBlockFile(firstBlock(file));

    assertDamaged(checkpoint, file, "no DataNode");
  }

  private static ExtendedBlock firstBlock(Path file) throws IOException {
    return DFSTestUtil.getFirstBlock(cluster.getFileSystem(), file);
  }
}
