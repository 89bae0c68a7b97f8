package io.weft.checkpoint;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import io.weft.core.job.JobFiles;
import io.weft.core.settings.Options;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;

/**
 * Weft's record of the files that it has put in an output folder. It removes no others.
 *
 * @param application the job whose summary lies at the top of the folder
 * @param fingerprint that job's settings, input and shipped files, if it succeeded
 * @param files each one's length, by its path in the folder. An empty folder's path ends in a
 *     slash.
 */
public record OutputRecord(
    String application, Map<String, String> fingerprint, Map<String, Long> files) {
  public static final String FILE = "_weft-files.json";

  private static final OutputRecord EMPTY = new OutputRecord("", Map.of(), Map.of());

  // The names of the results of release 0.1.0, which kept no record. The files that a user's
  // program wrote cannot be recognized by name.
  private static final Pattern PREDICTIONS = Pattern.compile("predictions/part-\\d{5}\\.csv");

  private static final Pattern BUILT_IN_MODEL =
      Pattern.compile("model/(model\\.json|weights\\.safetensors|xgboost\\.ubj)");

  public OutputRecord {
    requireNonNull(application, "application");
    fingerprint = ImmutableSortedMap.copyOf(fingerprint);
    files = ImmutableSortedMap.copyOf(files);
  }

  /** The folder's record; one without files if Weft has put none there. */
  public static OutputRecord read(Configuration conf, Path output) throws IOException {
    Optional<OutputRecord> stored = readStored(conf, output);
    return stored.isPresent() ? stored.get() : infer(conf, output);
  }

  /**
   * Writes the record of a folder from release 0.1.0. It is inferred from the folder's owner, so
   * this must come before a new job claims the folder.
   */
  public static void migrate(Configuration conf, Path output) throws IOException {
    OutputRecord inferred = readStored(conf, output).isPresent() ? EMPTY : infer(conf, output);
    if (!inferred.files.isEmpty()) {
      JobRecordFile.replace(conf, new Path(output, FILE), inferred, inferred.fingerprint);
    }
  }

  /** Whether it is the record of a job that succeeded. */
  public boolean hasResult() {
    return files.containsKey(JobFiles.SUCCESS);
  }

  /** The names at the top of the folder under which its files lie. */
  public Set<String> names() {
    return files.keySet().stream()
        .map(OutputRecord::topOf)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /**
   * Whether there is a result with this folder in it, of which no file has since been removed or
   * changed in length.
   */
  public boolean hasWholeResult(Configuration conf, Path output, String product)
      throws IOException {
    Set<String> needed = Set.of(JobFiles.SUCCESS, JobFiles.SUMMARY, product);
    Map<String, Long> found = list(conf, output, needed);
    return hasResult()
        && needed.stream()
            .allMatch(name -> found.keySet().stream().anyMatch(path -> topOf(path).equals(name)))
        && files.entrySet().stream()
            .filter(file -> needed.contains(topOf(file.getKey())) && !isFolder(file.getKey()))
            .allMatch(found.entrySet()::contains);
  }

  /**
   * Checks that all which lies under these names is on record.
   *
   * @param ignored the paths to pass over
   * @throws ForeignFileException for the first file that is not
   */
  public void checkOwns(Configuration conf, Path output, Set<String> names, Set<String> ignored)
      throws IOException {
    for (Map.Entry<String, Long> file : list(conf, output, names).entrySet()) {
      String path = file.getKey();
      if (!isFolder(path) && !ignored.contains(path) && !file.getValue().equals(files.get(path))) {
        throw new ForeignFileException(
            StrictFileSystem.under(output, path), files.containsKey(path));
      }
    }
  }

  static Optional<OutputRecord> readStored(Configuration conf, Path folder) throws IOException {
    return JobRecordFile.read(conf, new Path(folder, FILE), OutputRecord.class);
  }

  /** What lies under these names now, in the form of {@link #files}. */
  static Map<String, Long> list(Configuration conf, Path folder, Collection<String> names)
      throws IOException {
    StrictFileSystem fs = StrictFileSystem.of(conf, folder);
    Map<String, Long> found = new TreeMap<>();
    for (FileStatus entry : fs.list(folder)) {
      if (names.contains(entry.getPath().getName())) {
        collect(fs, entry, entry.getPath().getName(), found);
      }
    }
    return found;
  }

  static String topOf(String path) {
    return path.replaceFirst("(?s)/.*", "");
  }

  static boolean isFolder(String path) {
    return path.endsWith("/");
  }

  private static void collect(
      StrictFileSystem fs, FileStatus entry, String path, Map<String, Long> found)
      throws IOException {
    if (!entry.isDirectory()) {
      found.put(path, entry.getLen());
      return;
    }
    List<FileStatus> children = fs.list(entry.getPath());
    if (children.isEmpty()) {
      found.put(path + "/", 0L);
    }
    for (FileStatus child : children) {
      collect(fs, child, path + "/" + child.getPath().getName(), found);
    }
  }

  /**
   * Works out the record of a folder that has none. Files count as Weft's only if the folder has
   * both a {@link FolderOwner} file and a summary of Weft's.
   */
  private static OutputRecord infer(Configuration conf, Path output) throws IOException {
    FolderOwner owner = FolderOwner.read(conf, output).orElse(null);
    Summary summary = owner == null ? null : StoredSummary.parse(conf, output).orElse(null);
    if (owner == null || summary == null) {
      return EMPTY;
    }
    boolean succeeded = summary.state() == JobState.SUCCEEDED;
    boolean trained = summary.modelSha256() != null;
    boolean predicted =
        succeeded && !trained && owner.fingerprint().containsKey(Options.MODEL_DIR.flag());
    Map<String, Long> files =
        Maps.filterKeys(
            list(conf, output, JobFiles.RESULTS),
            path ->
                JobFiles.REPORTS.contains(path)
                    || (succeeded && path.equals(JobFiles.SUCCESS))
                    || (trained && BUILT_IN_MODEL.matcher(path).matches())
                    || (predicted && PREDICTIONS.matcher(path).matches()));
    boolean marked = summary.application().equals(owner.application());
    return new OutputRecord(summary.application(), marked ? owner.fingerprint() : Map.of(), files);
  }
}
