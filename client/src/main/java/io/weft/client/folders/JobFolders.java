package io.weft.client.folders;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import io.weft.checkpoint.CheckpointStore;
import io.weft.checkpoint.FolderOwner;
import io.weft.checkpoint.Folders;
import io.weft.checkpoint.OutputPublisher;
import io.weft.checkpoint.OutputRecord;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.CommandException;
import io.weft.core.job.Diagnostics;
import io.weft.core.job.JobFiles;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.security.AccessControlException;
import org.jspecify.annotations.Nullable;

/**
 * A job's output and checkpoint folders, resolved to the file systems on which they really lie.
 *
 * <p>Each folder holds a <em>mark</em>, a {@link FolderOwner}, that names the application which
 * last claimed it and that job's fingerprint. Marks are written only under the {@link
 * SubmissionLock}.
 *
 * @param checkpoints null if the job has no such folder
 */
public record JobFolders(Configuration conf, Path output, @Nullable Path checkpoints) {
  /** The file of the {@link SubmissionLock}. */
  static final String LOCK_FILE = "_weft-submitting";

  /** Under the user's home: the checkpoint folders of outputs that are on an object store. */
  private static final String FOR_STORES = ".weft/checkpoints";

  /**
   * Resolves the folders of a job that writes checkpoints. Refuses folders that cannot be written,
   * or that would get in each other's way.
   */
  public static JobFolders withCheckpoints(ClientConfig config) throws IOException {
    Configuration conf = config.conf();
    Path output = outputOf(config);
    Path checkpoints =
        config.settings().has(Options.CHECKPOINT_DIR)
            ? Folders.resolve(conf, config.path(Options.CHECKPOINT_DIR))
            : defaultCheckpoints(conf, output);
    if (!Folders.hasAtomicRename(conf, checkpoints)) {
      throw CommandException.refused(
          "The checkpoint folder %s is on a file system that is not known to rename a folder in one step, so a master that was replaced could still write there. Name one on HDFS with --checkpoint-dir or, for predict, -D %s=DIR."
              .formatted(checkpoints, Options.CHECKPOINT_DIR.key()));
    }
    if (output.equals(checkpoints)) {
      throw CommandException.refused(
          "--output and --checkpoint-dir are both %s. Give each a folder of its own."
              .formatted(output));
    }
    for (String name : JobFiles.RESULTS) {
      if (isWithin(checkpoints, new Path(output, name))) {
        throw CommandException.refused(
            "--checkpoint-dir %s would be replaced by the job's %s. Choose another folder."
                .formatted(checkpoints, name));
      }
    }

    checkWritable(conf, Options.CHECKPOINT_DIR.flag(), checkpoints);
    return new JobFolders(conf, output, checkpoints);
  }

  /**
   * Resolves the folders of a job that writes no checkpoint. If its output is on an object store it
   * gets a checkpoint folder all the same: its results are gathered there, because a replaced
   * master cannot be fenced out of an object store.
   */
  public static JobFolders withoutCheckpoints(ClientConfig config) throws IOException {
    Path output = outputOf(config);
    return Folders.hasAtomicRename(config.conf(), output)
        ? new JobFolders(config.conf(), output, null)
        : withCheckpoints(config);
  }

  private static Path outputOf(ClientConfig config) throws IOException {
    Path output = Folders.resolve(config.conf(), config.path(Options.OUTPUT));
    if (output.isRoot()) {
      throw CommandException.refused("--output is the root folder. Name a folder of its own.");
    }
    checkWritable(config.conf(), Options.OUTPUT.flag(), output);
    return output;
  }

  /**
   * The checkpoint folder of a job that names none: beside the output or, if that is on an object
   * store, under the user's home.
   */
  public static Path defaultCheckpoints(Configuration conf, Path output) throws IOException {
    Path beside = output.suffix(".checkpoints");
    if (Folders.hasAtomicRename(conf, output)) {
      return beside;
    }
    URI uri = beside.toUri();
    String store = uri.getScheme() + "/" + Strings.nullToEmpty(uri.getAuthority());
    String name = FOR_STORES + "/" + (store + uri.getPath()).replace(':', '_');
    return Folders.resolve(conf, new Path(FileSystem.get(conf).getHomeDirectory(), name));
  }

  /** The output folder, and then the checkpoint folder if there is one. */
  public List<Path> all() {
    return checkpoints == null ? List.of(output) : List.of(output, checkpoints);
  }

  /** The settings with these folders in place of those that the user typed. */
  public Settings applyTo(Settings given) {
    Settings settings = given.with(Options.OUTPUT, output.toString());
    return checkpoints == null
        ? settings.without(Options.CHECKPOINT_DIR)
        : settings.with(Options.CHECKPOINT_DIR, checkpoints.toString());
  }

  /** The checkpoints whose sequence number is above this one. */
  public List<Path> checkpointsAfter(long sequence) throws IOException {
    return checkpoints == null
        ? List.of()
        : new CheckpointStore(conf).listAfter(checkpoints, sequence);
  }

  /** The sequence number of the last checkpoint; 0 if there is none. */
  public long lastSequence() throws IOException {
    return checkpoints == null ? 0 : new CheckpointStore(conf).lastSequence(checkpoints);
  }

  /** The folder in which results are gathered, and from which a replaced master is shut out. */
  Path fenced() throws IOException {
    return checkpoints == null ? output : OutputPublisher.fencedFolder(conf, output, checkpoints);
  }

  /** The files that make up the lock, in each folder that is not on an object store. */
  List<Path> lockFiles() throws IOException {
    return Stream.concat(Stream.of(fenced()), Stream.ofNullable(checkpoints))
        .distinct()
        .sorted()
        .map(folder -> new Path(folder, LOCK_FILE))
        .toList();
  }

  /**
   * Makes the folders that are missing. The output folder gets the usual permissions. The
   * checkpoint folder is made private, unless one of the two lies inside the other, where that
   * would keep other users from reading the results.
   */
  void create() throws IOException {
    if (checkpoints != null) {
      if (isWithin(output, checkpoints) || isWithin(checkpoints, output)) {
        checkpoints.getFileSystem(conf).mkdirs(checkpoints);
      }
      Folders.makePrivate(checkpoints.getFileSystem(conf), checkpoints);
    }
    output.getFileSystem(conf).mkdirs(output);
  }

  /** The folders that do not exist yet, the checkpoint folder first. */
  public List<Path> missing() throws IOException {
    List<Path> missing = new ArrayList<>();
    for (Path folder : Lists.reverse(all())) {
      if (!folder.getFileSystem(conf).exists(folder)) {
        missing.add(folder);
      }
    }
    return missing;
  }

  /** Refuses an input that would take in the files which the job writes. */
  public void checkOutside(InputPaths input) throws IOException {
    for (Path folder : all()) {
      Optional<Path> covering = input.covering(conf, folder);
      if (covering.isPresent()) {
        String flag = folder.equals(output) ? "--output" : "--checkpoint-dir";
        throw CommandException.refused(
            "%s is inside %s %s, so the job's own files would be read as rows. Move %s elsewhere."
                .formatted(folder, input.flag(), covering.get(), flag));
      }
    }
  }

  /** The folders that are marked, each with its owner. */
  public Map<Path, FolderOwner> owners() throws IOException {
    Map<Path, FolderOwner> owners = new LinkedHashMap<>();
    for (Path folder : all()) {
      FolderOwner.read(conf, folder).ifPresent(owner -> owners.put(folder, owner));
    }
    return owners;
  }

  /** Whether the folder holds anything but the lock and the job's other folder. */
  public boolean holdsFiles(Path folder) throws IOException {
    FileSystem fs = folder.getFileSystem(conf);
    return fs.exists(folder)
        && Arrays.stream(fs.listStatus(folder, entry -> !entry.getName().equals(LOCK_FILE)))
            .anyMatch(entry -> all().stream().noneMatch(own -> isWithin(own, entry.getPath())));
  }

  /** Marks the folders as an application's. */
  public void claim(FolderOwner owner) throws IOException {
    OutputRecord.migrate(conf, output);
    // Release 0.1.0 gave predict a checkpoint folder here, which held nothing but its mark.
    Path former = new Path(output, "_checkpoints");
    if (FolderOwner.read(conf, former).filter(JobFolders::isPrediction).isPresent()) {
      removeMark(former);
      removeIfEmpty(List.of(former));
    }
    for (Path folder : all()) {
      owner.write(conf, folder);
    }
  }

  /** Takes back the claim of an application that never ran, and restores the earlier marks. */
  public void release(String application, Map<Path, FolderOwner> before) throws IOException {
    for (Path folder : Lists.reverse(all())) {
      if (FolderOwner.readClaimOf(application, conf, folder).isPresent()) {
        if (before.containsKey(folder)) {
          before.get(folder).write(conf, folder);
        } else {
          removeMark(folder);
        }
      }
    }
  }

  /** Removes those of these folders that are empty. */
  public void removeIfEmpty(List<Path> folders) throws IOException {
    for (Path folder : folders) {
      FileSystem fs = folder.getFileSystem(conf);
      if (fs.exists(folder) && fs.listStatus(folder).length == 0) {
        fs.delete(folder, false);
      }
    }
  }

  public static void checkWritable(Configuration conf, String flag, Path folder)
      throws IOException {
    FileSystem fs = folder.getFileSystem(conf);
    String problem = null;
    try {
      Path nearest = folder;
      while (!nearest.isRoot() && !fs.exists(nearest)) {
        nearest = nearest.getParent();
      }
      if (!fs.getFileStatus(nearest).isDirectory()) {
        problem = nearest + " is a file";
      } else if (!(fs instanceof LocalFileSystem local)) {
        fs.access(nearest, FsAction.WRITE_EXECUTE);
      } else if (!local.pathToFile(nearest).canWrite()) {
        // Hadoop's own access check of a local folder is wrong for root and for read-only mounts.
        problem = "you may not write in " + nearest;
      }
    } catch (AccessControlException e) {
      problem = Diagnostics.brief(e);
    }
    if (problem != null) {
      throw CommandException.refused(
          "%s %s cannot be written: %s. Choose another folder.".formatted(flag, folder, problem));
    }
  }

  private void removeMark(Path folder) throws IOException {
    folder.getFileSystem(conf).delete(new Path(folder, FolderOwner.FILE), false);
  }

  private static boolean isPrediction(FolderOwner owner) {
    return owner.fingerprint().containsKey(Options.MODEL_DIR.flag());
  }

  private static boolean isWithin(@Nullable Path path, Path folder) {
    return path != null && (path.equals(folder) || isWithin(path.getParent(), folder));
  }
}
