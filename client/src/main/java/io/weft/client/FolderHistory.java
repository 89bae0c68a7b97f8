package io.weft.client;

import com.google.common.primitives.Ints;
import io.weft.checkpoint.CheckpointStore;
import io.weft.checkpoint.DamagedCheckpointException;
import io.weft.checkpoint.FolderOwner;
import io.weft.core.Masking;
import io.weft.core.settings.Options;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Decides from what earlier jobs left in the folders what submitting this one means. */
final class FolderHistory {
  private static final String WAY_OUT =
      "Use other folders, or add --overwrite to remove Weft's results and checkpoints there.";

  /** What to do. */
  sealed interface Verdict {}

  /** The same job is running. */
  record Attach(String application) implements Verdict {}

  /** The same job has succeeded. */
  record Done(Summary summary) implements Verdict {}

  /**
   * Submit; the master resumes from any checkpoint that it finds.
   *
   * @param owners the marks that this verdict rests on
   */
  record Start(Map<Path, FolderOwner> owners) implements Verdict {}

  private final Job job;
  private final JobFolders folders;
  private final Predicate<String> isRunning;

  FolderHistory(Job job, Predicate<String> isRunning) {
    this.job = job;
    this.folders = job.folders();
    this.isRunning = isRunning;
  }

  /** Changes nothing. Throws a refusal if the folders are another job's. */
  Verdict judge() throws IOException {
    Map<Path, FolderOwner> owners = folders.owners();
    for (Map.Entry<Path, FolderOwner> marked : owners.entrySet()) {
      if (isRunning.test(marked.getValue().application())) {
        return attach(marked.getKey(), marked.getValue(), owners);
      }
    }
    if (job.settings().get(Options.OVERWRITE)) {
      return new Start(owners);
    }
    FolderOwner last = owners.get(folders.output());
    if (last != null && last.differences(job.folderFingerprint()).isEmpty()) {
      Optional<Summary> summary =
          new OutputFolder(job.conf(), folders.output(), last.application()).summary();
      if (summary.isPresent() && summary.get().state() == JobState.SUCCEEDED) {
        return new Done(summary.get());
      }
    }
    // A job that left neither a result nor a checkpoint, as after a wrong --label, leaves nothing
    // to harm.
    boolean barren =
        last != null
            && !folders.hasSucceeded()
            && new CheckpointStore(job.conf()).list(folders.checkpoints()).isEmpty();
    for (Path folder : folders.both()) {
      if (!barren || !Objects.equals(last, owners.get(folder))) {
        checkResumable(folder, owners.get(folder));
      }
    }
    checkCheckpoints();
    return new Start(owners);
  }

  private Verdict attach(Path folder, FolderOwner owner, Map<Path, FolderOwner> owners) {
    List<String> differences = new ArrayList<>(owner.differences(mendedFrom(owner)));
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

  private void checkResumable(Path folder, @Nullable FolderOwner owner) throws IOException {
    if (owner == null) {
      if (folders.holdsFiles(folder)) {
        throw CommandException.refused(
            "%s is not empty, and no Weft job has marked it as its own. %s"
                .formatted(folder, WAY_OUT));
      }
      return;
    }
    Map<String, String> print =
        new TreeMap<>(folders.hasSucceeded() ? job.folderFingerprint() : mendedFrom(owner));
    Integer epochs = Ints.tryParse(owner.fingerprint().getOrDefault(Options.EPOCHS.flag(), ""));
    if (epochs != null && epochs < job.settings().get(Options.EPOCHS)) {
      print.put(Options.EPOCHS.flag(), epochs.toString());
    }
    refuseAny(folder + " belongs to " + owner.application(), owner.differences(print));
  }

  /** This job's mark, but for a program's files, which may be mended while it is unfinished. */
  private Map<String, String> mendedFrom(FolderOwner owner) {
    Map<String, String> print = new TreeMap<>(job.folderFingerprint());
    print.computeIfPresent(Program.SHIPPED, owner.fingerprint()::getOrDefault);
    return print;
  }

  private void checkCheckpoints() throws IOException {
    CheckpointStore store = new CheckpointStore(job.conf());
    for (Path path : store.list(folders.checkpoints())) {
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

  private static void refuseAny(String whose, List<String> differences) {
    if (!differences.isEmpty()) {
      throw CommandException.refused(
          "%s, which differs from this job:%s\n%s To resume that job, give what it had."
              .formatted(whose, lines(differences), WAY_OUT));
    }
  }

  private static String lines(List<String> items) {
    return items.stream().map(item -> "\n  " + withoutSecrets(item)).collect(Collectors.joining());
  }

  /** Refusals end up in schedulers' logs. */
  private static String withoutSecrets(String difference) {
    return Masking.isSensitive(difference)
        ? difference.replaceFirst(
            "(?s) was .*", " differs, and is not shown since it may hold a secret")
        : Masking.masked(difference);
  }
}
