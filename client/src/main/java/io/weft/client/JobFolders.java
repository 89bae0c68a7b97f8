package io.weft.client;

import io.weft.checkpoint.CheckpointStore;
import io.weft.checkpoint.CheckpointWriter;
import io.weft.checkpoint.FencedFolder;
import io.weft.checkpoint.FolderOwner;
import io.weft.core.job.JobFiles;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.security.AccessControlException;
import org.jspecify.annotations.Nullable;

/** A job's output and checkpoint folders, fully qualified, and the marks that name their owner. */
record JobFolders(Configuration conf, Path output, Path checkpoints) {
  /** In each folder while a submission has its turn. */
  static final String TURN = "_weft-submitting";

  /** Refuses folders that cannot be written, or that would get in each other's way. */
  static JobFolders of(Invocation invocation) throws IOException {
    Settings settings = invocation.settings();
    Path output = invocation.qualify(Options.OUTPUT.flag(), settings.get(Options.OUTPUT));
    if (output.isRoot()) {
      throw CommandException.refused("--output is the root folder. Name a folder of its own.");
    }
    Path checkpoints =
        settings
            .find(Options.CHECKPOINT_DIR)
            .map(text -> invocation.qualify(Options.CHECKPOINT_DIR.flag(), text))
            .orElse(checkpointsBeside(output));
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
    checkWritable(invocation.conf(), Options.OUTPUT.flag(), output);
    checkWritable(invocation.conf(), Options.CHECKPOINT_DIR.flag(), checkpoints);
    return new JobFolders(invocation.conf(), output, checkpoints);
  }

  static Path checkpointsBeside(Path output) {
    return output.suffix(".checkpoints");
  }

  List<Path> both() {
    return List.of(output, checkpoints);
  }

  void checkOutside(InputPaths input) {
    for (Path folder : both()) {
      Optional<Path> covering = input.covering(folder);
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
  Map<Path, FolderOwner> owners() throws IOException {
    Map<Path, FolderOwner> owners = new LinkedHashMap<>();
    for (Path folder : both()) {
      FolderOwner.read(conf, folder).ifPresent(owner -> owners.put(folder, owner));
    }
    return owners;
  }

  boolean hasSucceeded() throws IOException {
    return output.getFileSystem(conf).exists(new Path(output, JobFiles.SUCCESS));
  }

  /** Whether the folder holds anything but the way to the job's other folder. */
  boolean holdsFiles(Path folder) throws IOException {
    FileSystem fs = folder.getFileSystem(conf);
    return fs.exists(folder)
        && Arrays.stream(fs.listStatus(folder, entry -> !entry.getName().equals(TURN)))
            .anyMatch(entry -> both().stream().noneMatch(own -> isWithin(own, entry.getPath())));
  }

  void claim(FolderOwner owner) throws IOException {
    for (Path folder : both()) {
      owner.write(conf, folder);
    }
  }

  /** Takes back the claim of an application that never ran. */
  void release(String application, Map<Path, FolderOwner> before) throws IOException {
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
  void removeIfEmpty() throws IOException {
    for (Path folder : List.of(checkpoints, output)) {
      FileSystem fs = folder.getFileSystem(conf);
      if (fs.exists(folder) && fs.listStatus(folder).length == 0) {
        fs.delete(folder, false);
      }
    }
  }

  /** Removes results and checkpoints, and nothing that Weft did not write. */
  void clear(String application) throws IOException {
    if (holdsFiles(output)) {
      try (FencedFolder folder = FencedFolder.takeOver(conf, output, application)) {
        for (String name : JobFiles.RESULTS) {
          folder.remove(name);
        }
      }
    }
    if (holdsFiles(checkpoints)) {
      try (FencedFolder folder = FencedFolder.takeOver(conf, checkpoints, application)) {
        new CheckpointWriter(folder, new CheckpointStore(conf), Map.of()).clear();
      }
    }
  }

  static void checkWritable(Configuration conf, String flag, Path folder) throws IOException {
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
      problem = Causes.brief(e);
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
