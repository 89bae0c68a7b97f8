package io.weft.checkpoint;

import static io.weft.checkpoint.StrictFileSystem.child;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.weft.core.Json;
import io.weft.core.hdfs.ParallelIo;
import io.weft.core.job.JobFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts an ended job's files in its output folder, in place of those that the {@link OutputRecord}
 * lists. One thread at a time may use it.
 *
 * <p>The files are first gathered in a fenced folder: the output folder itself or, for a store with
 * no atomic rename, the checkpoint folder. One rename there, to {@code _incoming-ATTEMPT}, commits
 * them, and until then nothing of an earlier result is touched. They are then installed, with
 * {@code _SUCCESS} removed first and placed last. If that is interrupted, whoever next holds the
 * fence finishes it.
 */
public final class OutputPublisher {
  private static final Logger LOG = LoggerFactory.getLogger(OutputPublisher.class);
  private static final String INCOMING = "_incoming-";

  private final Configuration conf;
  private final Path output;
  private final FencedFolder fenced;
  private final StrictFileSystem from;
  private final StrictFileSystem to;

  public OutputPublisher(Configuration conf, Path output, FencedFolder fenced) throws IOException {
    this.conf = conf;
    this.fenced = fenced;
    this.from = fenced.fileSystem();
    this.to = StrictFileSystem.of(conf, output);
    this.output = to.qualify(output);
  }

  /** The folder in which a job's results are made and fenced. */
  public static Path fencedFolder(Configuration conf, Path output, Path checkpoints)
      throws IOException {
    return Folders.hasAtomicRename(conf, output) ? output : checkpoints;
  }

  /** Whether files were committed in this fenced folder and are not yet all installed. */
  public static boolean isInterrupted(Configuration conf, Path fenced) throws IOException {
    return incomingIn(StrictFileSystem.of(conf, fenced), fenced).isPresent();
  }

  /**
   * Installs what this or an earlier attempt of the same application committed. What another
   * application left is removed, since it was meant for an output folder that the other application
   * no longer owns.
   */
  public void finishInterrupted() throws IOException {
    Optional<Path> left = incomingIn(from, fenced.root());
    if (left.isEmpty()) {
      return;
    }
    if (applicationIn(left.get().getName()).equals(applicationIn(fenced.attempt()))) {
      LOG.info("Finishing the publishing of {}, which was interrupted.", left.get());
      if (!left.get().getName().equals(incoming().getName())) {
        // The rename puts it out of the earlier attempt's reach. Since this attempt still holds the
        // fence, the folder cannot have been a later attempt's.
        fenced.whileHeld(() -> from.rename(left.get(), incoming()));
      }
      install();
    } else {
      LOG.info("Removing {}, which another application left unpublished.", left.get());
      fenced.evict(left.get());
    }
  }

  /**
   * Replaces all that Weft has put in the folder.
   *
   * @param product a staged folder, which gets the name {@code productName}
   * @param reports the texts of the summary and its companions, by name
   * @throws ForeignFileException with nothing changed, if a file that is not on record is in the
   *     way
   */
  public void publishResult(
      FolderOwner job, Path product, String productName, Map<String, String> reports)
      throws IOException {
    fenced.checkStaged(product);
    Path staged = stage();
    from.rename(product, child(staged, productName));
    Map<String, String> texts = new TreeMap<>(reports);
    texts.put(JobFiles.SUCCESS, Json.write(Map.of("application", job.application())) + "\n");
    write(staged, texts);
    commit(staged, new OutputRecord(job.application(), job.fingerprint(), Map.of()));
  }

  /**
   * Leaves the reports of a job that did not succeed, and returns the folder that they lie in. That
   * is a subfolder if there is a finished result, which stays as it is.
   */
  public Path publishUnfinished(String application, Map<String, String> reports)
      throws IOException {
    OutputRecord present = OutputRecord.read(conf, output);
    Path staged = stage();
    if (!present.hasResult()) {
      write(staged, reports);
      commit(staged, new OutputRecord(application, Map.of(), Map.of()));
      return output;
    }
    Path apart = stage();
    write(apart, reports);
    from.rename(apart, child(staged, JobFiles.UNFINISHED));
    Map<String, Long> kept =
        Maps.filterKeys(
            present.files(), path -> !OutputRecord.topOf(path).equals(JobFiles.UNFINISHED));
    commit(staged, new OutputRecord(present.application(), present.fingerprint(), kept));
    return child(output, JobFiles.UNFINISHED);
  }

  private Path stage() throws IOException {
    return fenced.scratch("result-" + UUID.randomUUID());
  }

  private void write(Path folder, Map<String, String> texts) throws IOException {

    List<Callable<Path>> writes = new ArrayList<>();
    texts.forEach(
        (name, text) ->
            writes.add(
                () -> {
                  Path file = child(folder, name);
                  from.write(file, text.getBytes(UTF_8));
                  return file;
                }));
    fenced.whileHeld(() -> ParallelIo.all(writes));
  }

  /** {@code base} has the files that stay. The staged ones are added to it. */
  private void commit(Path staged, OutputRecord base) throws IOException {
    List<String> names = namesIn(from, staged);
    Map<String, Long> files = new TreeMap<>(base.files());
    files.putAll(OutputRecord.list(conf, staged, names));
    OutputRecord next = new OutputRecord(base.application(), base.fingerprint(), files);
    OutputRecord present = OutputRecord.read(conf, output);
    present.checkOwns(conf, output, outgoing(present, next, names), Set.of());
    JobRecordFile.write(from, child(staged, OutputRecord.FILE), next, next.fingerprint());
    fenced.move(staged, incoming().getName());
    install();
  }

  /** Can be repeated after an interruption at any point. */
  private void install() throws IOException {
    List<String> names = namesIn(from, incoming());
    Optional<OutputRecord> next = OutputRecord.readStored(conf, incoming());
    if (next.isPresent()) {
      OutputRecord present = OutputRecord.read(conf, output);
      Set<String> outgoing = outgoing(present, next.get(), names);
      // An interrupted copy may have left some of the new files, whole or not.
      present.checkOwns(
          conf, output, outgoing, isRenaming() ? Set.of() : next.get().files().keySet());
      for (String name : Sets.intersection(outgoing, Set.copyOf(namesIn(to, output)))) {
        // A running job's reports are replaced one by one, so that a kill never finds them missing.
        if (!(isRenaming() && !next.get().hasResult() && isReport(name) && names.contains(name))) {
          remove(name);
        }
      }
    }
    for (String name : names) {
      place(name);
    }
    fenced.evict(incoming());
  }

  private void remove(String name) throws IOException {
    if (isRenaming()) {
      fenced.remove(name);
    } else {
      fenced.whileHeld(() -> to.delete(child(output, name)));
    }
  }

  private void place(String name) throws IOException {
    Path source = child(incoming(), name);
    Path target = child(output, name);
    if (!isRenaming()) {
      for (String path : OutputRecord.list(conf, incoming(), Set.of(name)).keySet()) {
        fenced.whileHeld(() -> copy(path));
      }
    } else if (name.equals(OutputRecord.FILE) || isReport(name)) {
      fenced.whileHeld(() -> from.replaceFile(source, target));
    } else {
      fenced.whileHeld(() -> from.rename(source, target));
    }
  }

  private void copy(String path) throws IOException {
    Path target = StrictFileSystem.under(output, path);
    if (OutputRecord.isFolder(path)) {
      to.makeFolders(target);
      return;
    }
    try (InputStream in = from.open(StrictFileSystem.under(incoming(), path));
        OutputStream out = to.hadoop().create(target)) {
      in.transferTo(out);
    }
  }

  private static boolean isReport(String name) {
    return JobFiles.REPORTS.contains(name) || name.equals(JobFiles.SUMMARY_SO_FAR);
  }

  private boolean isRenaming() {
    return fenced.root().equals(output);
  }

  private Path incoming() {
    return child(fenced.root(), INCOMING + fenced.attempt());
  }

  /** The folder's entries in the order of installing: the files, their record, {@code _SUCCESS}. */
  private static List<String> namesIn(StrictFileSystem fs, Path folder) throws IOException {
    List<String> last = List.of(OutputRecord.FILE, JobFiles.SUCCESS);
    return fs.list(folder).stream()
        .map(entry -> entry.getPath().getName())
        .sorted(Comparator.comparing(last::indexOf))
        .toList();
  }

  /**
   * The names to delete before installing, {@code _SUCCESS} first: old ones, and those in the way.
   */
  private static Set<String> outgoing(
      OutputRecord present, OutputRecord next, List<String> toPlace) {
    Set<String> names = new LinkedHashSet<>(Lists.reverse(toPlace));
    names.addAll(Sets.difference(present.names(), next.names()));
    names.remove(OutputRecord.FILE);
    return names;
  }

  private static Optional<Path> incomingIn(StrictFileSystem fs, Path folder) throws IOException {
    return fs.list(folder).stream()
        .map(FileStatus::getPath)
        .filter(path -> path.getName().matches(INCOMING + FencedFolder.ATTEMPT_NAME))
        .findAny();
  }

  /** The two numbers that an attempt's id shares with its application's. */
  private static String applicationIn(String name) {
    return name.replaceFirst("\\D+(\\d+_\\d+).*", "$1");
  }
}
