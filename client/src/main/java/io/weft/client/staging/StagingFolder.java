package io.weft.client.staging;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import io.weft.checkpoint.Folders;
import io.weft.client.cli.ClientConfig;
import io.weft.client.yarn.YarnConnection;
import io.weft.core.Json;
import io.weft.core.job.Diagnostics;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JsonFile;
import io.weft.core.net.JobSecret;
import io.weft.core.settings.Options;
import io.weft.core.storage.Content;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;

/**
 * The private folder in which one application's files wait while it runs. Containers are localized
 * from it, and the owner's commands read the job's secret there. Safe for any thread.
 */
public record StagingFolder(FileSystem fs, Path folder) {
  /**
   * The replication of staged files, the same as in MapReduce. A node without a copy of its own may
   * ask a DataNode that has vanished, and wait a minute for it.
   */
  private static final short REPLICAS = 10;

  /** Ends the name of the file that stands in for a folder which has been removed. */
  private static final String NOTE = ".weft-output";

  private static final Duration UNKNOWN_FOLDER_AGE = Duration.ofDays(1);

  public static StagingFolder of(ClientConfig config, ApplicationId id) throws IOException {
    Path folder = new Path(config.folderUnderHome(Options.STAGING_DIR), id.toString());
    return new StagingFolder(folder.getFileSystem(config.conf()), folder);
  }

  public FileStatus write(String name, Content content) throws IOException {
    Path file = new Path(folder, name);
    try (OutputStream out = fs.create(file, false)) {
      content.writeTo(out);
    }
    FileStatus written = fs.getFileStatus(file);
    replicateWidely(fs, written);
    return written;
  }

  /** For a file that every node of a job fetches. */
  static void replicateWidely(FileSystem fs, FileStatus file) throws IOException {
    int replicas = Math.min(REPLICAS, fs.getConf().getInt("dfs.replication.max", REPLICAS));
    if (file.getReplication() > 1 && file.getReplication() < replicas) {
      fs.setReplication(file.getPath(), (short) replicas);
    }
  }

  /** Makes the folder, with the job's secret as its first file. */
  public void create(JobSecret secret) throws IOException {
    Folders.makePrivate(fs, folder);
    Credentials credentials = new Credentials();
    secret.addTo(credentials);
    try (FSDataOutputStream out =
        FileSystem.create(fs, new Path(folder, JobFiles.SECRET), new FsPermission((short) 0600))) {
      credentials.writeTokenStorageToStream(out);
    }
  }

  public String owner() throws IOException {
    return fs.getFileStatus(folder).getOwner();
  }

  public JobSecret readSecret() throws IOException {
    Credentials credentials = new Credentials();
    try (FSDataInputStream in = fs.open(new Path(folder, JobFiles.SECRET))) {
      credentials.readTokenStorageStream(in);
    }
    return JobSecret.from(credentials);
  }

  /**
   * The job's output folder. The rest of the spec is left unread, since it differs between
   * releases.
   */
  public Optional<String> readOutput() throws IOException {
    Optional<SpecValues> staged =
        JsonFile.read(fs.getConf(), new Path(folder, JobFiles.SPEC), SpecValues.class);
    return (staged.isPresent()
            ? staged
            : JsonFile.read(fs.getConf(), folder.suffix(NOTE), SpecValues.class))
        .map(spec -> spec.values().get(Options.OUTPUT.key()));
  }

  private record SpecValues(Map<String, String> values) {}

  public void remove() throws IOException {
    fs.delete(folder, true);
  }

  /**
   * Removes the folder of a job that has ended. If YARN itself ended it after a master had run, its
   * diagnostics do not name the folder with that master's reports. A note then does, for as long as
   * YARN knows the job.
   */
  public void removeAfter(ApplicationReport ended) throws IOException {
    if (Diagnostics.outputIn(Strings.nullToEmpty(ended.getDiagnostics())).isEmpty()
        && fs.exists(new Path(folder, JobFiles.SNAPSHOT))) {
      Optional<String> output = readOutput();
      if (output.isPresent()) {
        byte[] note =
            Json.write(new SpecValues(Map.of(Options.OUTPUT.key(), output.get()))).getBytes(UTF_8);
        Folders.replaceFile(
            fs.getConf(), folder.getParent(), folder.getName() + NOTE, out -> out.write(note));
      }
    }
    remove();
  }

  /**
   * Removes what this user's jobs left beside this folder when they were killed from outside. A
   * young folder that YARN does not know may be that of a job being submitted right now.
   */
  public void removeEndedNeighbours(YarnConnection yarn, Instant now) throws IOException {
    String user = owner();
    for (FileStatus entry : fs.listStatus(folder.getParent(), path -> !path.equals(folder))) {
      String name = entry.getPath().getName();
      Optional<ApplicationId> id = YarnConnection.idIn(name.replace(NOTE, ""));
      boolean isNote = name.endsWith(NOTE);
      // Spark names its staging folders the same way. Weft's are known by the secret, which is
      // written first.
      if (id.isEmpty()
          || !entry.getOwner().equals(user)
          || !(isNote
              || (entry.isDirectory() && fs.exists(new Path(entry.getPath(), JobFiles.SECRET))))) {
        continue;
      }
      Optional<ApplicationReport> report = yarn.report(id.get());
      if (report.isEmpty()
          && Instant.ofEpochMilli(entry.getModificationTime())
              .plus(UNKNOWN_FOLDER_AGE)
              .isBefore(now)) {
        fs.delete(entry.getPath(), true);
      } else if (!isNote && report.filter(YarnConnection::hasEnded).isPresent()) {
        new StagingFolder(fs, entry.getPath()).removeAfter(report.get());
      }
    }
  }
}
