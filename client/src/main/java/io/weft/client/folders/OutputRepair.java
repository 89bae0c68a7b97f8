package io.weft.client.folders;

import io.weft.checkpoint.FencedFolder;
import io.weft.checkpoint.FolderOwner;
import io.weft.checkpoint.OutputPublisher;
import io.weft.checkpoint.StoredSummary;
import io.weft.core.Json;
import io.weft.core.job.JobFiles;
import io.weft.core.status.Summary;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Does in an output folder what a master that was killed could not. It holds the {@link
 * SubmissionLock} meanwhile, so that it cannot shut out the master of a job that was submitted just
 * now.
 */
public final class OutputRepair {
  private OutputRepair() {}

  /** Installs results that a job's master had committed, unless the job is still running. */
  public static void finishInterrupted(
      JobFolders folders, Predicate<String> isRunning, Consumer<String> warnings)
      throws IOException {
    if (OutputPublisher.isInterrupted(folders.conf(), folders.fenced())) {
      Optional<FolderOwner> owner = FolderOwner.read(folders.conf(), folders.output());
      if (owner.isPresent() && !isRunning.test(owner.get().application())) {
        repair(folders, owner.get().application(), null, warnings);
      }
    }
  }

  /** The same for a job that has ended, which gets this summary if its master committed none. */
  public static void finishEnded(OutputFolder output, Summary summary, Consumer<String> warnings)
      throws IOException {
    Optional<FolderOwner> owner = output.mark();
    if (owner.isEmpty()) {
      return;
    }
    // Only an output that is on an object store is fenced in the checkpoint folder.
    Path checkpoints = Optional.ofNullable(owner.get().checkpoints()).map(Path::new).orElse(null);
    Path fenced = new JobFolders(output.conf(), output.path(), checkpoints).fenced();
    if (isClaimed(output.conf(), fenced, output.application())) {
      repair(
          new JobFolders(output.conf(), output.path(), fenced),
          output.application(),
          summary,
          warnings);
    }
  }

  private static void repair(
      JobFolders folders, String application, @Nullable Summary summary, Consumer<String> warnings)
      throws IOException {
    Configuration conf = folders.conf();
    SubmissionLock lock = SubmissionLock.take(folders, warnings);
    try (lock) {
      if (!isClaimed(conf, folders.fenced(), application)
          || !isClaimed(conf, folders.output(), application)) {
        return;
      }
      try (FencedFolder fenced =
          FencedFolder.takeOver(
              conf, folders.fenced(), application + "_" + System.currentTimeMillis())) {
        OutputPublisher publisher = new OutputPublisher(conf, folders.output(), fenced);
        publisher.finishInterrupted();
        if (summary != null && StoredSummary.find(conf, folders.output(), application).isEmpty()) {
          publisher.publishUnfinished(
              application, Map.of(JobFiles.SUMMARY, Json.pretty(summary) + "\n"));
        }
      }
    }
  }

  private static boolean isClaimed(Configuration conf, Path folder, String application)
      throws IOException {
    return FolderOwner.readClaimOf(application, conf, folder).isPresent();
  }
}
