package io.weft.checkpoint;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.core.HumanReadable;
import io.weft.core.hdfs.DataNodeProbe;
import io.weft.core.storage.DamagedCheckpointException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.BlockMissingException;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;

/**
 * Reads a checkpoint's file, and tells a block that is lost from one whose DataNodes are away. HDFS
 * reports both alike, yet only the first is damage. One thread owns it.
 */
final class CheckpointInputStream extends InputStream {
  /** Enough for a DataNode to restart, and well within a task's time for one read. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(2);

  private final StrictFileSystem fs;
  private final Path file;
  private FSDataInputStream in;
  private long position;

  CheckpointInputStream(StrictFileSystem fs, Path file) throws IOException {
    this.fs = fs;
    this.file = file;
    this.in = fs.open(file);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    Stopwatch waited = Stopwatch.createStarted();
    // A DataNode may come back just after a read has failed. So a block counts as lost only
    // after two failures at which all of its DataNodes answered.
    boolean allWereThere = false;
    while (true) {
      try {
        int count = in.read(bytes, offset, length);
        position += Math.max(count, 0);
        return count;
      } catch (BlockMissingException e) {
        List<DatanodeInfo> away = unreachableHolders();
        if (away.isEmpty() && allWereThere) {
          throw new DamagedCheckpointException(file, "no DataNode has a block of it", e);
        }
        if (!away.isEmpty() && waited.elapsed().compareTo(LONGEST_WAIT) >= 0) {
          throw new IOException(
              "%s cannot be read, since its DataNodes %s have not answered for %s. Try again when they are back."
                  .formatted(file, away, HumanReadable.time(waited.elapsed())),
              e);
        }
        allWereThere = away.isEmpty();
        Uninterruptibles.sleepUninterruptibly(Duration.ofSeconds(1));
        in.close();
        in = fs.open(file);
        in.seek(position);
      }
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /** A DataNode that the NameNode has declared dead is no longer among a block's holders. */
  private List<DatanodeInfo> unreachableHolders() throws IOException {
    if (!(fs.hadoop() instanceof DistributedFileSystem hdfs)) {
      return List.of();
    }
    DataNodeProbe probe = new DataNodeProbe(hdfs.getConf());
    return hdfs
        .getClient()
        .getLocatedBlocks(fs.qualify(file).toUri().getPath(), position, 1)
        .getLocatedBlocks()
        .stream()
        .flatMap(block -> probe.unreachable(block).stream())
        .toList();
  }
}
