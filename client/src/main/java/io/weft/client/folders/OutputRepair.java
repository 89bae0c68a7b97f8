package io.weft.client.folders;

import io.weft.checkpoint.FencedFolder;
import io.weft.checkpoint.FolderOwner;
import io.weft.checkpoint.OutputPublisher;
import io.weft.client.cli.Terminal;
import io.weft.core.status.Summary;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Finishes the work in an output folder that a killed master left undone. It holds the {@link
 * SubmissionLock} meanwhile, so that it cannot fence out the master of a job that was submitted
 * just now.
 */
public final class OutputRepair {
  private OutputRepair() {}

  /** Installs results that a job's master had committed, unless the job is still running. */
  public static void finishInterrupted(
      JobFolders folders, Predicate<String> isRunning, Terminal terminal) throws IOException {
    if (OutputPublisher.isInterrupted(folders.conf(), folders.fenced())) {
      Optional<FolderOwner> owner = FolderOwner.read(folders.conf(), folders.output());
      if (owner.isPresent() && !isRunning.test(owner.get().application())) {
        repair(folders, owner.get().application(), null, terminal);
      }
    }
  }

  /**
   * Installs results that an ended job's master had committed. If the master committed no summary,
   * writes one from {@code summary} and from the reports that it left while it ran.
   */
  public static void finishEnded(OutputFolder output, Summary summary, Terminal terminal)
      throws IOException {
    // The checkpoint folder matters here only if the fence lies in it, which is so for an output on
    // an object store.
    Path checkpoints = output.mark().map(FolderOwner::checkpoints).map(Path::new).orElse(null);
    Path fenced = new JobFolders(output.conf(), output.path(), checkpoints).fenced();
    JobFolders folders = new JobFolders(output.conf(), output.path(), fenced);
    if (isClaimed(folders, output.application())) {
      repair(folders, output.application(), summary, terminal);
    }
  }

  private static void repair(
      JobFolders folders, String application, @Nullable Summary summary, Terminal terminal)
      throws IOException {
    Configuration conf = folders.conf();
    SubmissionLock lock = SubmissionLock.take(folders, terminal::warn);
    try (lock) {
      // A submission may have claimed the folders while this waited for the lock.
      if (!isClaimed(folders, application)) {
        return;
      }
      String attempt = application + "_" + System.currentTimeMillis();
      try (FencedFolder fenced = FencedFolder.takeOver(conf, folders.fenced(), attempt)) {
        OutputPublisher publisher = new OutputPublisher(conf, folders.output(), fenced);
        publisher.finishInterrupted();
        OutputFolder left = OutputFolder.open(conf, folders.output(), application);
        if (summary != null && left.stored().isEmpty()) {
          publisher.publishUnfinished(application, left.reportsFrom(summary));
        }
      }
    }
  }

  private static boolean isClaimed(JobFolders folders, String application) throws IOException {
    return FolderOwner.readClaimOf(application, folders.conf(), folders.output()).isPresent()
        && FolderOwner.readClaimOf(application, folders.conf(), folders.fenced()).isPresent();
  }
}
