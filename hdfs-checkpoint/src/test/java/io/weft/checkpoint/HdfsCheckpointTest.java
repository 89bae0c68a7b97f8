package io.weft.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.AclEntry;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.DistributedFileSystem;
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
    conf.setBoolean("dfs.namenode.acls.enabled", true);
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

  @Test
  public void aDataNodeThatIsAwayForAMomentIsWaitedFor() throws Exception {
    Checkpoint checkpoint = commit(1);
    MiniDFSCluster.DataNodeProperties away = cluster.stopDataNode(0);
    FutureTask<Checkpoint> reading =
        new FutureTask<>(
            () -> {
              store.verify(checkpoint);
              return store.open(checkpoint.path());
            });
    new Thread(reading).start();
    try {
      assertThatThrownBy(() -> reading.get(3, TimeUnit.SECONDS))
          .isInstanceOf(TimeoutException.class);
    } finally {
      cluster.restartDataNode(away, true);
      cluster.waitActive();
    }

    assertThat(reading.get()).isEqualTo(checkpoint);
  }

  @Test
  public void resultsGetTheModesAndAclsOfAnyOtherFilesThere() throws IOException {
    FileSystem hdfs = cluster.getFileSystem();
    hdfs.modifyAclEntries(
        root, AclEntry.parseAclSpec("default:user:hive:r-x,default:other::---", true));
    Path output = new Path(root, "scores/today");
    try (FencedFolder held = FencedFolder.takeOver(conf, output, "appattempt_17_0002_1")) {
      Path staged = held.scratch("export");
      store.write(staged, "part", out -> out.write(1));
      new OutputPublisher(conf, output, held)
          .publishResult(
              new FolderOwner("application_17_0002", Map.of(), null, Retention.NONE),
              staged,
              "predictions",
              Map.of());
    }
    hdfs.create(new Path(root, "others/today/predictions/part")).close();

    for (String path : List.of("", "/today", "/today/predictions", "/today/predictions/part")) {
      Path ours = new Path(root, "scores" + path);
      Path theirs = new Path(root, "others" + path);
      assertThat(hdfs.getFileStatus(ours).getPermission())
          .isEqualTo(hdfs.getFileStatus(theirs).getPermission());
      assertThat(hdfs.getAclStatus(ours).getEntries())
          .isNotEmpty()
          .isEqualTo(hdfs.getAclStatus(theirs).getEntries());
    }
  }

  @Test
  public void aViewFsPathIsResolvedToWhereItsRenamesAreAtomic() throws IOException {
    Configuration mounted = new Configuration(conf);
    mounted.set("fs.viewfs.mounttable.resolved.link./jobs", fs.qualify(root).toString());
    Path output = Folders.resolve(mounted, new Path("viewfs://resolved/jobs/not/yet"));

    assertThat(output).isEqualTo(fs.qualify(new Path(root, "not/yet")));
    assertThat(Folders.hasAtomicRename(mounted, output)).isTrue();
  }

  @Test
  public void hdfsIsKnownWhereViewFsStandsInForIt() throws IOException {
    Configuration overloaded = new Configuration(conf);
    overloaded.set("fs.hdfs.impl", "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme");
    overloaded.setBoolean("fs.hdfs.impl.disable.cache", true);
    Path output = Folders.resolve(overloaded, new Path(root, "out"));

    assertThat(Folders.hasAtomicRename(overloaded, output)).isTrue();
    assertThat(StrictFileSystem.of(overloaded, output).hadoop())
        .isInstanceOf(DistributedFileSystem.class);
  }

  private static ExtendedBlock firstBlock(Path file) throws IOException {
    return DFSTestUtil.getFirstBlock(cluster.getFileSystem(), file);
  }
}
