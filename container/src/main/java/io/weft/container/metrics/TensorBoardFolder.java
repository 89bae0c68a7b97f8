package io.weft.container.metrics;

import com.google.common.base.CharMatcher;
import com.google.common.base.Stopwatch;
import io.weft.core.control.ProgramMetrics;
import io.weft.core.job.JobFiles;
import io.weft.core.storage.Content;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The {@code --tensorboard} folder of one run. It copies the event files to the job's output folder
 * as they grow, and reads their scalars. That happens on the thread that it is given, so no
 * checkpoint waits for it. A failure is logged, and made good by the next copy.
 */
public final class TensorBoardFolder {
  private static final Logger LOG = LoggerFactory.getLogger(TensorBoardFolder.class);
  private static final Duration READ_EVERY = Duration.ofSeconds(1);
  private static final Duration STORE_EVERY = Duration.ofSeconds(5);

  /** The end of a run waits no longer for its last events. */
  private static final Duration LAST_WAIT = Duration.ofSeconds(3);

  /** Events that are closer in time than this are shown as one. */
  private static final long MOMENT_MILLIS = 100;

  /** Writes a file, by its path in the stored folder. */
  public interface Store {
    void write(String name, Content content) throws IOException;
  }

  private final Path folder;
  private final String writer;
  private final Store store;
  private final ScheduledExecutorService thread;
  private final ScheduledFuture<?> reading;
  private final Map<Path, EventFile> files = new TreeMap<>();
  private final Stopwatch sinceStored = Stopwatch.createUnstarted();

  /** Not yet taken, by their moment. The threads share it. */
  private final ConcurrentNavigableMap<Long, ProgramMetrics> scalars =
      new ConcurrentSkipListMap<>();

  /**
   * Passes over what the folder holds already, since an earlier run has stored that.
   *
   * @param writer tells this run's stored files from those of other runs and containers
   */
  public TensorBoardFolder(Path folder, String writer, Store store, ScheduledExecutorService thread)
      throws IOException {
    this.folder = folder;
    this.writer = writer;
    this.store = store;
    this.thread = thread;
    for (Path path : list()) {
      files.put(path, new EventFile(path, Files.size(path)));
    }
    reading =
        thread.scheduleWithFixedDelay(
            () -> update(false),
            READ_EVERY.toMillis(),
            READ_EVERY.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  /** The scalars since the last call, oldest first. */
  public List<ProgramMetrics> takeScalars() {
    long now = System.currentTimeMillis();
    return Stream.generate(scalars::pollFirstEntry)
        .takeWhile(Objects::nonNull)
        .map(
            moment -> moment.getValue().olderBy(Math.max(0, now - moment.getKey() * MOMENT_MILLIS)))
        .toList();
  }

  /** Reads and stores for the last time. The future ends after a moment even if that does not. */
  public CompletableFuture<?> finish() {
    reading.cancel(false);
    return CompletableFuture.runAsync(() -> update(true), thread)
        .orTimeout(LAST_WAIT.toMillis(), TimeUnit.MILLISECONDS);
  }

  private void update(boolean last) {
    boolean isDue =
        last || !sinceStored.isRunning() || sinceStored.elapsed().compareTo(STORE_EVERY) >= 0;
    try {
      for (Path path : list()) {
        EventFile file = files.computeIfAbsent(path, unused -> new EventFile(path, 0));
        Path relative = folder.relativize(path);
        file.read(event -> add(relative, event));
        if (isDue) {
          sinceStored.reset().start();
          // TensorBoard reads a folder's files in the order of their names. HDFS allows no colon.
          String name = relative.toString().replace(':', '_') + JobFiles.TENSORBOARD_MARK + writer;
          file.store(
              (segment, content) ->
                  store.write(String.format(Locale.ROOT, "%s-%06d", name, segment), content));
        }
      }
    } catch (IOException | UncheckedIOException e) {
      LOG.warn("Could not copy the event files of {}: {}", folder, e.toString());
    }
  }

  /**
   * A curve's name starts with its file's folder, such as Keras's {@code validation}. A folder with
   * a digit is left out, since it is named after a time or a version, and changes at a restart.
   */
  private void add(Path file, ScalarEvent event) {
    String parent = file.getNameCount() == 1 ? "" : file.getName(file.getNameCount() - 2) + "/";
    String prefix = CharMatcher.inRange('0', '9').matchesAnyOf(parent) ? "" : parent;
    Map<String, String> values = new LinkedHashMap<>();
    event.values().forEach((tag, value) -> values.put(prefix + tag, value.toString()));
    scalars.merge(
        event.time() / MOMENT_MILLIS,
        new ProgramMetrics(0, event.step(), null, values),
        ProgramMetrics::followedBy);
  }

  private List<Path> list() throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> all = Files.walk(folder.resolve("."))) {
      return all.filter(
              path ->
                  String.valueOf(path.getFileName()).contains("tfevents")
                      && Files.isRegularFile(path))
          .map(Path::normalize)
          .toList();
    }
  }
}
