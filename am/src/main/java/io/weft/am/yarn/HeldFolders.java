package io.weft.am.yarn;

import io.weft.am.coordinator.common.Event;
import io.weft.checkpoint.FencedFolder;
import io.weft.checkpoint.FolderOwner;
import io.weft.checkpoint.FolderRemovedException;
import io.weft.checkpoint.OutputPublisher;
import io.weft.core.job.Diagnostics;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobSpec;
import io.weft.core.settings.Options;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.jspecify.annotations.Nullable;

/**
 * The job's folders, from which this master has shut every earlier one out. Every call blocks.
 *
 * @param owner the record of ownership that the client wrote, which names this application
 * @param results where results are made: the output folder or, for an object store, {@code
 *     checkpoints}
 * @param checkpoints null for a job that has no such folder: {@code predict}, unless its output is
 *     on an object store
 */
record HeldFolders(
    Configuration conf,
    FolderOwner owner,
    Path output,
    FencedFolder results,
    @Nullable FencedFolder checkpoints,
    FencedFolder staging) {
  /** The folders are another application's by now. */
  static final class ClaimLostException extends IOException {
    private static final long serialVersionUID = 1L;

    ClaimLostException(Path folder, FolderOwner owner) {
      super(
          "%s has been claimed by %s since this job was submitted."
              .formatted(folder, owner.application()));
    }
  }

  static HeldFolders takeOver(JobSpec job, Configuration conf, ApplicationAttemptId attempt)
      throws IOException {
    Path output = new Path(job.settings().get(Options.OUTPUT));
    FolderOwner owner = readClaim(job.application(), conf, output);
    FencedFolder checkpoints = null;
    Path resultsDir = output;
    if (job.settings().has(Options.CHECKPOINT_DIR)) {
      Path checkpointDir = new Path(job.settings().get(Options.CHECKPOINT_DIR));
      owner = readClaim(job.application(), conf, checkpointDir);
      checkpoints = FencedFolder.takeOver(conf, checkpointDir, attempt.toString());
      resultsDir = OutputPublisher.fencedFolder(conf, output, checkpointDir);
    }
    FencedFolder results =
        checkpoints == null || resultsDir.equals(output)
            ? FencedFolder.takeOver(conf, output, attempt.toString())
            : checkpoints;
    FencedFolder staging = FencedFolder.takeOver(conf, new Path(job.staging()), attempt.toString());
    return new HeldFolders(conf, owner, output, results, checkpoints, staging);
  }

  /** What the job must be told, if someone has removed one of its folders. */
  Optional<Event> checkRemoval() throws IOException {
    FencedFolder essential = checkpoints == null ? results : checkpoints;
    if (essential.wasRemoved()) {
      return Optional.of(
          new Event.Aborted(Diagnostics.causeOf(new FolderRemovedException(essential.root()))));
    }
    try {
      checkOutput();
      return Optional.empty();
    } catch (FolderRemovedException | ClaimLostException e) {
      // A last checkpoint lets the next submission go on from here.
      return Optional.of(new Event.FailureForeseen(Diagnostics.causeOf(e)));
    }
  }

  /**
   * Throws if the output folder is no longer this job's. On an object store, which has no fence,
   * this reads the folder's {@link FolderOwner} file.
   */
  void checkOutput() throws IOException {
    if (results.wasRemoved()) {
      throw new FolderRemovedException(results.root());
    }
    if (!results.root().equals(output)) {
      readClaim(owner.application(), conf, output);
    }
  }

  /**
   * Removes the event files that earlier jobs stored, which TensorBoard would mix with this one's.
   */
  void removeEventFiles() throws IOException {
    Path events = new Path(output, JobFiles.TENSORBOARD);
    FileSystem fs = events.getFileSystem(conf);
    if (fs.exists(events)) {
      RemoteIterator<LocatedFileStatus> files = fs.listFiles(events, true);
      while (files.hasNext()) {
        Path file = files.next().getPath();
        if (file.getName().contains("tfevents")
            && file.getName().contains(JobFiles.TENSORBOARD_MARK)) {
          fs.delete(file, false);
        }
      }
    }
  }

  /** Removes what this attempt has staged among the results and the checkpoints. */
  void release() throws IOException {
    results.close();
    if (checkpoints != null) {
      checkpoints.close();
    }
  }

  private static FolderOwner readClaim(String application, Configuration conf, Path folder)
      throws IOException {
    FolderOwner owner =
        FolderOwner.read(conf, folder).orElseThrow(() -> new FolderRemovedException(folder));
    if (!owner.application().equals(application)) {
      throw new ClaimLostException(folder, owner);
    }
    return owner;
  }
}
