package io.weft.client.submit;

import com.google.common.primitives.Ints;
import io.weft.checkpoint.CheckpointStore;
import io.weft.checkpoint.FolderOwner;
import io.weft.checkpoint.ForeignFileException;
import io.weft.checkpoint.OutputRecord;
import io.weft.checkpoint.Retention;
import io.weft.checkpoint.StoredSummary;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ErrorMessages;
import io.weft.client.folders.InputPaths;
import io.weft.client.folders.JobFolders;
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
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Decides from what earlier jobs left in the folders what submitting this one means. */
final class ResubmissionCheck {
  private static final String WAY_OUT =
      "Use other folders, or add --overwrite to replace Weft's results and checkpoints there.";

  /** What to do. */
  sealed interface Verdict {}

  /** The same job is running. */
  record Attach(String application) implements Verdict {}

  /** The same job has succeeded, and its result is whole. */
  record Done(Summary summary) implements Verdict {}

  /**
   * Submit; the master resumes from any checkpoint that is not superseded.
   *
   * @param owners the marks that this verdict rests on
   */
  record Start(Map<Path, FolderOwner> owners, Retention retention) implements Verdict {}

  private final CheckedJob job;
  private final JobFolders folders;
  private final Predicate<String> isRunning;
  private final CheckpointStore store;

  ResubmissionCheck(CheckedJob job, Predicate<String> isRunning) {
    this.job = job;
    this.folders = job.folders();
    this.isRunning = isRunning;
    this.store = new CheckpointStore(job.conf());
  }

  /**
   * Changes nothing. Throws a refusal if the folders are another job's, or hold files in its way.
   */
  Verdict judge() throws IOException {
    Map<Path, FolderOwner> owners = folders.owners();
    for (Map.Entry<Path, FolderOwner> marked : owners.entrySet()) {
      if (isRunning.test(marked.getValue().application())) {
        return attach(marked.getKey(), marked.getValue(), owners);
      }
    }
    OutputRecord record = OutputRecord.read(job.conf(), folders.output());
    Retention retention;
    if (job.settings().get(Options.OVERWRITE)) {
      retention = new Retention(store.lastSequence(folders.checkpoints()), 0);
    } else {
      Optional<Summary> done = finishedResult(record, owners.get(folders.output()));
      if (done.isPresent()) {
        return new Done(done.get());
      }
      retention = checkResumable(record, owners);
    }
    checkNothingIsLost(record);
    return new Start(owners, retention);
  }

  /** The summary of this very job, unless a later run of it is still to be finished. */
  private Optional<Summary> finishedResult(OutputRecord record, @Nullable FolderOwner last)
      throws IOException {
    Map<String, String> print = job.folderFingerprint();
    boolean runAgain =
        last != null && !hasSucceeded(last, record) && last.differences(mendedFrom(last)).isEmpty();
    return !runAgain
            && record.fingerprint().equals(print)
            && record.hasWholeResult(job.conf(), folders.output(), job.productName())
        ? StoredSummary.find(job.conf(), folders.output(), record.application())
            .map(StoredSummary::summary)
        : Optional.empty();
  }

  private Verdict attach(Path folder, FolderOwner owner, Map<Path, FolderOwner> owners) {
    List<String> differences = new ArrayList<>(owner.differences(job.folderFingerprint()));
    for (Path other : folders.both()) {
      if (!owner.equals(owners.get(other))) {
        differences.add("it does not write to " + other);
      }
    }
    if (!differences.isEmpty()) {
      throw CommandException.refused(
          "%s is in use by %s, which is still running and differs from this job:%s\nWait for it, end it with weft kill %s, or use other folders."
              .formatted(folder, owner.application(), lines(differences), owner.application()));
    }
    return new Attach(owner.application());
  }

  /** Returns what to do with the checkpoints that are there. */
  private Retention checkResumable(OutputRecord record, Map<Path, FolderOwner> owners)
      throws IOException {
    FolderOwner last = owners.get(folders.output());
    FolderOwner keeper = owners.get(folders.checkpoints());
    Retention inherited = keeper == null ? Retention.NONE : keeper.retention();
    List<Path> checkpoints = store.listAfter(folders.checkpoints(), inherited.superseded());
    // A job that left neither a result nor a checkpoint, as after a wrong --label, leaves nothing
    // to harm.
    boolean barren = last != null && !record.hasResult() && checkpoints.isEmpty();
    for (Path folder : folders.both()) {
      if (!barren || !Objects.equals(last, owners.get(folder))) {
        // With the output gone, nothing says that its job did not finish.
        FolderOwner owner = owners.get(folder);
        checkOwner(folder, owner, owner != null && (last == null || hasSucceeded(owner, record)));
      }
    }
    checkFingerprints(checkpoints);
    return keeper != null && hasSucceeded(keeper, record)
        ? new Retention(inherited.superseded(), store.lastSequence(folders.checkpoints()))
        : inherited;
  }

  /** A finished job's last checkpoint would give the old result, whatever this job ships. */
  private void checkOwner(Path folder, @Nullable FolderOwner owner, boolean finished)
      throws IOException {
    if (owner == null) {
      if (folders.holdsFiles(folder)) {
        throw CommandException.refused(
            "%s is not empty, and no Weft job has marked it as its own. Use another folder, or add --overwrite to write beside what is there."
                .formatted(folder));
      }
      return;
    }
    Integer epochs = Ints.tryParse(owner.fingerprint().getOrDefault(Options.EPOCHS.flag(), ""));
    boolean longer = epochs != null && epochs < job.settings().get(Options.EPOCHS);
    // A mark of release 0.1.0 names no checkpoint folder, and nothing that a built-in job shipped.
    boolean mayMend = !finished || (longer && owner.checkpoints() == null);
    Map<String, String> print =
        new TreeMap<>(mayMend ? mendedFrom(owner) : job.folderFingerprint());
    if (longer) {
      print.put(Options.EPOCHS.flag(), String.valueOf(epochs));
    }
    refuseAny(folder + " belongs to " + owner.application(), owner.differences(print));
  }

  private static boolean hasSucceeded(FolderOwner owner, OutputRecord record) {
    return record.hasResult() && record.application().equals(owner.application());
  }

  /** This job's mark, but for what it ships, which may be mended while it is unfinished. */
  private Map<String, String> mendedFrom(FolderOwner owner) {
    Map<String, String> print = new TreeMap<>(job.folderFingerprint());
    print.compute(CheckedJob.SHIPPED, (key, own) -> owner.fingerprint().get(key));
    return print;
  }

  private void checkFingerprints(List<Path> checkpoints) throws IOException {
    for (Path path : checkpoints) {
      Map<String, String> print;
      try {
        print = store.open(path).fingerprint();
      } catch (DamagedCheckpointException e) {
        // The master sets it aside, and says so.
        continue;
      }
      refuseAny(
          path + " is a checkpoint of another job",
          new FolderOwner("", print).differences(job.fingerprint()));
    }
  }

  /** Refuses a job that would replace a file which Weft did not write, or one that it reads. */
  private void checkNothingIsLost(OutputRecord record) throws IOException {
    Set<String> names = new TreeSet<>(record.names());
    names.addAll(JobFiles.REPORTS);
    names.addAll(List.of(JobFiles.SUCCESS, JobFiles.UNFINISHED, job.productName()));
    List<Path> replaced = new ArrayList<>(store.list(folders.checkpoints()));
    names.forEach(name -> replaced.add(new Path(folders.output(), name)));
    for (InputPaths source : job.sources()) {
      Optional<Path> lost = source.overlapping(job.conf(), replaced);
      if (lost.isPresent()) {
        throw CommandException.refused(
            "%s reads from %s, which this job would replace. Copy the files elsewhere, or choose other folders."
                .formatted(source.flag(), lost.get()));
      }
    }
    try {
      record.checkOwns(job.conf(), folders.output(), names);
    } catch (ForeignFileException e) {
      throw CommandException.refused(ErrorMessages.of(e));
    }
  }

  private static void refuseAny(String whose, List<String> differences) {
    if (!differences.isEmpty()) {
      throw CommandException.refused(
          "%s, which differs from this job:%s\n%s To resume that job, give what it had."
              .formatted(whose, lines(differences), WAY_OUT));
    }
  }

  private static String lines(List<String> items) {
    String before = items.size() == 1 ? " " : "\n  ";
    return items.stream().map(item -> before + withoutSecrets(item)).collect(Collectors.joining());
  }

  /** Refusals end up in schedulers' logs. */
  private static String withoutSecrets(String difference) {
    return SecretMasking.isSensitive(difference)
        ? difference.replaceFirst(
            "(?s) was .*", " differs, and is not shown since it may hold a secret")
        : SecretMasking.masked(difference);
  }
}
