package io.weft.core.hdfs;

import java.io.IOException;
import java.lang.reflect.Field;
import java.net.URI;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DFSClient;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An HDFS client that gets past a vanished DataNode within seconds. Hadoop's own client waits 60 to
 * 75 s for such a node, and does so again in every stream. Shorter time-outs do not help: it then
 * blames the first node of a write pipeline, whichever node was lost. Safe for any thread.
 */
public final class ProbingFileSystem extends DistributedFileSystem {
  private static final Logger LOG = LoggerFactory.getLogger(ProbingFileSystem.class);

  private @Nullable DataNodeProbe probe;
  private @Nullable BlockLocationFilter filter;

  @Override
  public void initialize(URI uri, Configuration conf) throws IOException {
    super.initialize(uri, conf);
    probe = new DataNodeProbe(conf);
    filter = new BlockLocationFilter(getClient().getNamenode(), probe);
    // HDFS has no public way to exclude a DataNode from a file.
    try {
      Field nameNode = DFSClient.class.getDeclaredField("namenode");
      nameNode.setAccessible(true);
      nameNode.set(getClient(), filter.proxy());
    } catch (ReflectiveOperationException e) {
      LOG.warn(
          "With this Hadoop a vanished DataNode can hold a read or a write up for a minute.", e);
    }
  }

  /** Every file that a job's containers write is made by this call. */
  @Override
  public FSDataOutputStream createNonRecursive(
      Path file,
      FsPermission permission,
      EnumSet<CreateFlag> flags,
      int bufferSize,
      short replication,
      long blockSize,
      @Nullable Progressable progress)
      throws IOException {
    FSDataOutputStream out =
        super.createNonRecursive(
            file, permission, flags, bufferSize, replication, blockSize, progress);
    return new FSDataOutputStream(new MonitoredOutputStream(out, () -> checkPipeline(file)), null);
  }

  private void checkPipeline(Path file) throws IOException {
    String path = makeQualified(file).toUri().getPath();
    LocatedBlock last = lastBlock(path);
    if (last == null) {
      return;
    }
    List<DatanodeInfo> lost = Objects.requireNonNull(probe).unreachable(last);
    // The write may only be waiting for the filter, which is about to replace this block. So it is
    // given up only if no block is being placed and the last block is still the same.
    LocatedBlock now =
        lost.isEmpty() || Objects.requireNonNull(filter).isPlacing(path) ? null : lastBlock(path);
    if (now != null && now.getBlock().equals(last.getBlock())) {
      throw new DataNodeLostException(file, lost);
    }
  }

  private @Nullable LocatedBlock lastBlock(String path) throws IOException {
    return getClient().getLocatedBlocks(path, 0, 1).getLastLocatedBlock();
  }
}
