package io.weft.am.yarn;

import com.google.common.primitives.Longs;
import io.weft.core.Threads;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the job's reports to its output folder at every checkpoint interval. YARN kills a master
 * with no time to write them, and these are then what is left. They are gathered on the
 * coordinator's thread and written on the thread {@code reports}.
 */
final class RunningReports {
  private static final Logger LOG = LoggerFactory.getLogger(RunningReports.class);

  /** A short job is spared the work. */
  private static final Duration FIRST_AFTER = Duration.ofSeconds(10);

  private static final Duration SHORTEST_INTERVAL = Duration.ofSeconds(2);
  private static final Duration LONGEST_INTERVAL = Duration.ofMinutes(1);

  private final WebJobSource source;
  private final ResultPublisher results;

  private RunningReports(WebJobSource source, ResultPublisher results) {
    this.source = source;
    this.results = results;
  }

  // A failed write is logged, and the next one makes it good.
  @SuppressWarnings("FutureReturnValueIgnored")
  static void start(WebJobSource source, ResultPublisher results, Duration checkpointEvery) {
    long interval =
        Longs.constrainToRange(
            checkpointEvery.toMillis(), SHORTEST_INTERVAL.toMillis(), LONGEST_INTERVAL.toMillis());
    Threads.single("reports")
        .scheduleWithFixedDelay(
            new RunningReports(source, results)::write,
            Math.min(interval, FIRST_AFTER.toMillis()),
            interval,
            TimeUnit.MILLISECONDS);
  }

  private void write() {
    try {
      Optional<ResultPublisher.JobReports> reports = source.reportsSoFar().join();
      if (reports.isPresent()) {
        results
            .publishSoFar(reports.get())
            .map(results::reportIn)
            .ifPresent(source::onReportWritten);
      }
    } catch (IOException | RuntimeException e) {
      LOG.warn("The running job's reports could not be written: {}", e.toString());
    }
  }
}
