package io.weft.client.submit;

import com.google.common.primitives.Ints;
import io.weft.checkpoint.CheckpointStore;
import io.weft.checkpoint.FolderOwner;
import io.weft.checkpoint.ForeignFileException;
import io.weft.checkpoint.OutputRecord;
import io.weft.checkpoint.Retention;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ErrorMessages;
import io.weft.client.folders.InputPaths;
import io.weft.client.folders.JobFolders;
import io.weft.client.folders.OutputFolder;
import io.weft.client.job.CheckedJob;
import io.weft.core.SecretMasking;
import io.weft.core.job.JobFiles;
import io.weft.core.settings.Options;
import io.weft.core.status.Summary;
import io.weft.core.storage.DamagedCheckpointException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Decides what submitting a job means, from what earlier jobs have left in its folders.
 *
 * <p>If the same job is running, the command attaches to it. If it has succeeded and its result is
 * whole, there is nothing to do. Otherwise it is started, provided that the folders and their
 * checkpoints are this job's and that no file of the user's would be lost. Jobs are the same if
 * their fingerprints are, but a job may resume with more epochs, and an unfinished one with other
 * shipped files. The check changes nothing, so it is repeated once the submission holds the lock.
 */
final class ResubmissionCheck {
  /** What to do. */
  sealed interface Decision {}

  /** The same job is running. */
  record Attach(String application) implements Decision {}

  /** The same job has succeeded, and its result is whole. */
  record Done(OutputFolder output, Summary summary) implements Decision {}

  /**
   * Submit the job. Its master resumes from an existing checkpoint, unless {@code retention} marks
   * that as superseded.
   *
   * @param owners the folders' marks as they were when this was decided
   */
  record Start(Map<Path, FolderOwner> owners, Retention retention) implements Decision {}

  private final CheckedJob job;
  private final Configuration conf;
  private final JobFolders folders;
  private final Map<Path, FolderOwner> owners;

  ResubmissionCheck(CheckedJob job) throws IOException {
    this.job = job;
    this.conf = job.config().conf();
    this.folders = job.folders();
    this.owners = folders.owners();
  }

  /** Throws a refusal if the folders are another job's, or hold files in its way. */
  Decision decide(Predicate<String> isRunning) throws IOException {
    for (Map.Entry<Path, FolderOwner> marked : owners.entrySet()) {
      if (isRunning.test(marked.getValue().application())) {
        return attach(marked.getKey(), marked.getValue());
      }
    }
    OutputRecord record = OutputRecord.read(conf, folders.output());
    boolean overwrite = job.settings().get(Options.OVERWRITE);
    if (!overwrite && holdsThisJobsResult(record)) {
      OutputFolder output = OutputFolder.open(conf, folders.output(), record.application());
      if (output.stored().isPresent()) {
        return new Done(output, output.stored().get().summary());
      }
    }
    Retention retention =
        overwrite ? new Retention(folders.lastSequence(), 0) : checkResumable(record);
    checkNothingIsLost(record);
    return new Start(owners, retention);
  }

  /**
   * Whether the output folder holds this job's whole result. False if a later run of the same job,
   * as with {@code --overwrite}, has claimed the folder and not finished.
   */
  private boolean holdsThisJobsResult(OutputRecord record) throws IOException {
    FolderOwner last = owners.get(folders.output());
    boolean isBeingRerun =
        last != null
            && !hasSucceeded(last, record)
            && differences(last.fingerprint(), withShippedFilesOf(last)).isEmpty();
    return !isBeingRerun
        && differences(record.fingerprint(), job.folderFingerprint()).isEmpty()
        && record.hasWholeResult(conf, folders.output(), job.resultName());
  }

  private Attach attach(Path folder, FolderOwner owner) {
    List<String> differences =
        new ArrayList<>(differences(owner.fingerprint(), job.folderFingerprint()));
    for (Path other : folders.all()) {
      if (!owner.equals(owners.get(other))) {
        differences.add("it does not write to " + other);
      }
    }
    if (!differences.isEmpty()) {
      throw CommandException.refused(
          "%s is in use by %s, which is still running and differs from this job:%s\nWait for it, end it with weft kill %2$s, or use other folders."
              .formatted(folder, owner.application(), lines(differences)));
    }
    return new Attach(owner.application());
  }

  /**
   * Refuses folders or checkpoints that are another job's. Returns what the master is to do with
   * the checkpoints that are there.
   */
  private Retention checkResumable(OutputRecord record) throws IOException {
    FolderOwner last = owners.get(folders.output());
    FolderOwner ofCheckpoints = owners.get(folders.checkpoints());
    Retention inherited = ofCheckpoints == null ? Retention.NONE : ofCheckpoints.retention();
    List<Path> checkpoints = folders.checkpointsAfter(inherited.superseded());
    // A job that left neither a result nor a checkpoint, as after a wrong --label, may be replaced.
    boolean leftNothing = last != null && !record.hasResult() && checkpoints.isEmpty();
    for (Path folder : folders.all()) {
      FolderOwner owner = owners.get(folder);
      if (owner == null) {
        checkEmpty(folder);
      } else if (!leftNothing || !owner.equals(last)) {
        // If the output folder's mark is gone, the earlier job may well have finished, so it is
        // treated as finished.
        checkOwner(folder, owner, last == null || hasSucceeded(owner, record));
      }
    }
    checkFingerprints(checkpoints);
    return ofCheckpoints != null && hasSucceeded(ofCheckpoints, record)
        ? new Retention(inherited.superseded(), folders.lastSequence())
        : inherited;
  }

  private void checkEmpty(Path unmarked) throws IOException {
    if (folders.holdsFiles(unmarked)) {
      throw CommandException.refused(
          "%s is not empty, and no Weft job has marked it as its own. Use another folder, or add --overwrite to write beside what is there."
              .formatted(unmarked));
    }
  }

  /**
   * Refuses a folder whose owner differs from this job, other than by having fewer epochs. If the
   * owner has finished, the shipped files must be the same too, because its last checkpoint would
   * give the old result whatever this job ships.
   */
  private void checkOwner(Path folder, FolderOwner owner, boolean finished) {
    Integer epochs = Ints.tryParse(owner.fingerprint().getOrDefault(Options.EPOCHS.flag(), ""));
    boolean longer = epochs != null && epochs < job.settings().get(Options.EPOCHS);
    // A mark without a checkpoint folder is from release 0.1.0, which did not record the files that
    // a built-in job shipped.
    boolean filesMayDiffer = !finished || (longer && owner.checkpoints() == null);
    Map<String, String> own = filesMayDiffer ? withShippedFilesOf(owner) : job.folderFingerprint();
    if (longer) {
      own.put(Options.EPOCHS.flag(), String.valueOf(epochs));
    }
    refuseAny(folder + " belongs to " + owner.application(), differences(owner.fingerprint(), own));
  }

  private static boolean hasSucceeded(FolderOwner owner, OutputRecord record) {
    return record.hasResult() && record.application().equals(owner.application());
  }

  /** What this job would mark its folders with, if it shipped the same files as the owner. */
  private Map<String, String> withShippedFilesOf(FolderOwner owner) {
    Map<String, String> fingerprint = job.folderFingerprint();
    fingerprint.compute(CheckedJob.SHIPPED, (key, own) -> owner.fingerprint().get(key));
    return fingerprint;
  }

  private void checkFingerprints(List<Path> checkpoints) throws IOException {
    for (Path path : checkpoints) {
      Map<String, String> stored;
      try {
        stored = new CheckpointStore(conf).open(path).fingerprint();
      } catch (DamagedCheckpointException e) {
        // The master will set a damaged checkpoint aside, and tell the user.
        continue;
      }
      refuseAny(path + " is a checkpoint of another job", differences(stored, job.fingerprint()));
    }
  }

  /** Refuses a job that would replace a file which Weft did not write, or one that it reads. */
  private void checkNothingIsLost(OutputRecord record) throws IOException {
    Set<String> names = new TreeSet<>(record.names());
    names.addAll(JobFiles.REPORTS);
    names.addAll(List.of(JobFiles.SUCCESS, JobFiles.UNFINISHED, job.resultName()));
    List<Path> replaced = new ArrayList<>(folders.checkpointsAfter(0));
    names.forEach(name -> replaced.add(new Path(folders.output(), name)));
    for (InputPaths source : job.sources()) {
      Optional<Path> lost = source.overlapping(conf, replaced);
      if (lost.isPresent()) {
        throw CommandException.refused(
            "%s reads from %s, which this job would replace. Copy the files elsewhere, or choose other folders."
                .formatted(source.flag(), lost.get()));
      }
    }
    try {
      record.checkOwns(conf, folders.output(), names, Set.of());
    } catch (ForeignFileException e) {
      throw CommandException.refused(ErrorMessages.of(e));
    }
  }

  /**
   * Every comparison with a stored fingerprint is made here, since an older release may have
   * written it.
   */
  private List<String> differences(Map<String, String> stored, Map<String, String> own) {
    return FolderOwner.differences(job.upgrade(stored), own);
  }

  private static void refuseAny(String whose, List<String> differences) {
    if (!differences.isEmpty()) {
      throw CommandException.refused(
          "%s, which differs from this job:%s\nUse other folders, or add --overwrite to replace Weft's results and checkpoints there. To resume that job, give what it had."
              .formatted(whose, lines(differences)));
    }
  }

  private static String lines(List<String> items) {
    String before = items.size() == 1 ? " " : "\n  ";
    return items.stream().map(item -> before + withoutSecrets(item)).collect(Collectors.joining());
  }

  /**
   * Hides any secret in the description of a difference, because refusals end up in the logs of
   * workflow schedulers.
   */
  private static String withoutSecrets(String difference) {
    return SecretMasking.isSensitive(difference)
        ? difference.replaceFirst(
            "(?s) was .*", " differs, and is not shown since it may hold a secret")
        : SecretMasking.masked(difference);
  }
}
