package io.weft.am.yarn;

import com.google.common.base.Throwables;
import io.weft.checkpoint.FolderRemovedException;
import io.weft.checkpoint.ForeignFileException;
import io.weft.core.job.Diagnostics;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.UnsupportedFileSystemException;
import org.apache.hadoop.hdfs.protocol.QuotaExceededException;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.AccessControlException;

/**
 * Recognizes file system failures that the master's next attempt would meet too, such as a denied
 * permission or a full quota.
 */
final class PermanentFailure {
  private static final List<Class<?>> REFUSALS =
      List.of(
          AccessControlException.class, AccessDeniedException.class, QuotaExceededException.class);
  private static final List<Class<?>> SELF_EXPLAINED =
      List.of(
          ForeignFileException.class,
          FolderRemovedException.class,
          HeldFolders.ClaimLostException.class);
  private static final List<Class<?>> MISSING_CLASSES =
      List.of(UnsupportedFileSystemException.class, ClassNotFoundException.class);

  private PermanentFailure() {}

  /** What to tell the user; empty if another attempt may fare better. */
  static Optional<String> explain(Throwable failure) {
    for (Throwable link : Throwables.getCausalChain(failure)) {
      Throwable cause =
          link instanceof RemoteException remote ? remote.unwrapRemoteException() : link;
      String said = Diagnostics.causeOf(cause);
      if (isAny(SELF_EXPLAINED, cause)) {
        return Optional.of(said);
      }
      if (isAny(REFUSALS, cause)) {
        return Optional.of(
            "The job's master may not use its files: %s\nCheck the permissions and quotas of --output, --checkpoint-dir and --staging-dir."
                .formatted(said));
      }
      if (isAny(MISSING_CLASSES, cause)) {
        return Optional.of(
            "The job's master lacks a class: %s\nAdd the file system's jars to yarn.application.classpath."
                .formatted(said));
      }
    }
    return Optional.empty();
  }

  private static boolean isAny(List<Class<?>> kinds, Throwable failure) {
    return kinds.stream().anyMatch(kind -> kind.isInstance(failure));
  }
}
