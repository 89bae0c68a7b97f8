package io.weft.client.staging;

import com.google.common.hash.HashCode;
import com.google.common.io.ByteSource;
import io.weft.checkpoint.Folders;
import io.weft.client.cli.ClientConfig;
import io.weft.core.job.CacheUse;
import io.weft.core.settings.Options;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.apache.commons.io.FilenameUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsAction;

/**
 * The user's large files on the cluster, each under the hash of its content, so that later jobs
 * upload nothing and nodes can keep what they have unpacked. Beside each lies a {@link CacheUse}
 * note, whose time says when a job last needed it. Several submissions may use the folder at once.
 */
public record FileCache(FileSystem fs, Path folder) {
  public static final long SMALLEST_BYTES = 1 << 20;

  private static final Duration KEPT = Duration.ofDays(30);

  public static FileCache of(ClientConfig config) throws IOException {
    Path folder = config.folderUnderHome(Options.CACHE_DIR);
    return new FileCache(folder.getFileSystem(config.conf()), folder);
  }

  /**
   * Makes the folder if need be. Returns whether it is this owner's, and closed to others. Anyone
   * who can write to it can put other content under a hash. An object store has no permissions to
   * go by.
   */
  public boolean isSafeFor(String owner) throws IOException {
    Folders.makePrivate(fs, folder);
    FileStatus status = fs.getFileStatus(folder);
    FsAction others =
        status.getPermission().getGroupAction().or(status.getPermission().getOtherAction());
    return !Folders.hasAtomicRename(fs.getConf(), folder)
        || (status.getOwner().equals(owner) && !others.implies(FsAction.WRITE));
  }

  /** Uploads the file unless it is there. {@code ending} tells YARN how to unpack it. */
  public FileStatus put(ByteSource content, HashCode sha256, String ending) throws IOException {
    Path cached = new Path(folder, sha256 + ending);
    Folders.makePrivate(fs, folder);
    CacheUse.note(fs, cached);
    if (!fs.exists(cached)) {
      Path draft = cached.suffix("." + UUID.randomUUID() + CacheUse.ENDING);
      try (OutputStream out = fs.create(draft)) {
        content.copyTo(out);
      }
      StagingFolder.replicateWidely(fs, fs.getFileStatus(draft));
      // Another submission may have been quicker. Its copy is as good, and may be in use.
      if (fs.exists(cached) || !fs.rename(draft, cached)) {
        fs.delete(draft, false);
      }
    }
    return fs.getFileStatus(cached);
  }

  /**
   * Removes the files that no job has needed for 30 days, and equally old uploads that were never
   * finished.
   */
  public void evict(Instant now) throws IOException {
    for (FileStatus note :
        fs.exists(folder) ? fs.listStatus(folder, CacheUse::isNote) : new FileStatus[0]) {
      if (Instant.ofEpochMilli(note.getModificationTime()).plus(KEPT).isBefore(now)) {
        fs.delete(new Path(folder, FilenameUtils.removeExtension(note.getPath().getName())), false);
        fs.delete(note.getPath(), false);
      }
    }
  }
}
