package io.weft.client.folders;

import com.google.common.base.Strings;
import io.weft.checkpoint.FolderOwner;
import io.weft.checkpoint.Folders;
import io.weft.checkpoint.OutputPublisher;
import io.weft.checkpoint.OutputRecord;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ErrorMessages;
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
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.security.AccessControlException;
import org.jspecify.annotations.Nullable;

/**
 * A job's output and checkpoint folders, where they really lie, and the marks that name their
 * owner.
 */
public record JobFolders(Configuration conf, Path output, Path checkpoints) {
  /** In each folder while a submission has its turn. */
  static final String TURN = "_weft-submitting";

  /** Under the user's home: the checkpoint folders of outputs that are on an object store. */
  private static final String FOR_STORES = ".weft/checkpoints";

  /** Refuses folders that cannot be written, or that would get in each other's way. */
  public static JobFolders of(ClientConfig config, boolean predicts) throws IOException {
    Settings settings = config.settings();
    Configuration conf = config.conf();
    Path output =
        Folders.resolve(conf, config.qualify(Options.OUTPUT.flag(), settings.get(Options.OUTPUT)));
    if (output.isRoot()) {
      throw CommandException.refused("--output is the root folder. Name a folder of its own.");
    }
    Path checkpoints;
    if (predicts && Folders.hasAtomicRename(conf, output)) {
      // There is nothing to checkpoint, so that folder is hidden away in the output.
      checkpoints = new Path(output, "_checkpoints");
    } else if (settings.has(Options.CHECKPOINT_DIR)) {
      checkpoints =
          Folders.resolve(
              conf,
              config.qualify(Options.CHECKPOINT_DIR.flag(), settings.get(Options.CHECKPOINT_DIR)));
    } else {
      checkpoints = defaultCheckpoints(conf, output);
    }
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
    checkWritable(conf, Options.OUTPUT.flag(), output);
    checkWritable(conf, Options.CHECKPOINT_DIR.flag(), checkpoints);
    return new JobFolders(conf, output, checkpoints);
  }

  /** Beside the output or, if that is on an object store, under the user's home. */
  public static Path defaultCheckpoints(Configuration conf, Path output) throws IOException {
    Path beside = output.suffix(".checkpoints");
    if (Folders.hasAtomicRename(conf, output)) {
      return beside;
    }
    URI uri = beside.toUri();
    String store = uri.getScheme() + "/" + Strings.nullToEmpty(uri.getAuthority());
    return Folders.resolve(
        conf,
        new Path(
            FileSystem.get(conf).getHomeDirectory(),
            FOR_STORES + "/" + (store + uri.getPath()).replace(':', '_')));
  }

  public List<Path> both() {
    return List.of(output, checkpoints);
  }

  /** The folder in which results are made and fenced. */
  Path fenced() throws IOException {
    return OutputPublisher.fencedFolder(conf, output, checkpoints);
  }

  /** Those in which only one process can create a file of some name. */
  SortedSet<Path> lockable() throws IOException {
    return new TreeSet<>(List.of(fenced(), checkpoints));
  }

  /**
   * Makes those that are missing. Results are as open as their place says. Checkpoints are private,
   * unless one folder holds the other, where that would shut the results' readers out.
   */
  void create() throws IOException {
    if (isWithin(output, checkpoints) || isWithin(checkpoints, output)) {
      checkpoints.getFileSystem(conf).mkdirs(checkpoints);
    }
    Folders.makePrivate(checkpoints.getFileSystem(conf), checkpoints);
    output.getFileSystem(conf).mkdirs(output);
  }

  public List<Path> missing() throws IOException {
    List<Path> missing = new ArrayList<>();
    for (Path folder : List.of(checkpoints, output)) {
      if (!folder.getFileSystem(conf).exists(folder)) {
        missing.add(folder);
      }
    }
    return missing;
  }

  public void checkOutside(InputPaths input) throws IOException {
    for (Path folder : both()) {
      Optional<Path> covering = input.covering(conf, folder);
      if (covering.isPresent()) {
        throw CommandException.refused(
            "%s is inside %s %s, so the job's own files would be read as rows. Move %s elsewhere."
                .formatted(
                    folder,
                    input.flag(),
                    covering.get(),
                    folder.equals(output) ? "--output" : "--checkpoint-dir"));
      }
    }
  }

  /** The folders that are marked, each with its owner. */
  public Map<Path, FolderOwner> owners() throws IOException {
    Map<Path, FolderOwner> owners = new LinkedHashMap<>();
    for (Path folder : both()) {
      FolderOwner.read(conf, folder).ifPresent(owner -> owners.put(folder, owner));
    }
    return owners;
  }

  /** Whether the folder holds anything but the way to the job's other folder. */
  public boolean holdsFiles(Path folder) throws IOException {
    FileSystem fs = folder.getFileSystem(conf);
    return fs.exists(folder)
        && Arrays.stream(fs.listStatus(folder, entry -> !entry.getName().equals(TURN)))
            .anyMatch(entry -> both().stream().noneMatch(own -> isWithin(own, entry.getPath())));
  }

  public void claim(FolderOwner owner) throws IOException {
    OutputRecord.migrate(conf, output);
    for (Path folder : both()) {
      owner.write(conf, folder);
    }
  }

  /** Takes back the claim of an application that never ran. */
  public void release(String application, Map<Path, FolderOwner> before) throws IOException {
    Map<Path, FolderOwner> now = owners();
    for (Path folder : List.of(checkpoints, output)) {
      FolderOwner owner = now.get(folder);
      FolderOwner earlier = before.get(folder);
      if (owner == null || !owner.application().equals(application)) {
        continue;
      }
      if (earlier != null) {
        earlier.write(conf, folder);
      } else {
        folder.getFileSystem(conf).delete(new Path(folder, FolderOwner.FILE), false);
      }
    }
  }

  /** For a submission that came to nothing, after it had made the folders. */
  public void removeIfEmpty(List<Path> made) throws IOException {
    for (Path folder : made) {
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
        // Hadoop's own test of a local folder knows neither root nor read-only mounts.
        problem = "you may not write in " + nearest;
      }
    } catch (AccessControlException e) {
      problem = ErrorMessages.brief(e);
    }
    if (problem != null) {
      throw CommandException.refused(
          "%s %s cannot be written: %s. Choose another folder.".formatted(flag, folder, problem));
    }
  }

  private static boolean isWithin(@Nullable Path path, Path folder) {
    return path != null && (path.equals(folder) || isWithin(path.getParent(), folder));
  }
}
