package io.weft.container.program;

import com.google.common.base.Stopwatch;
import io.weft.container.host.LogFile;
import java.time.Duration;

/**
 * Says for how long a program must outlive a file before that counts as finished. A save that
 * throws closes its file too, and the program exits only some time later. For one thread.
 */
final class TracebackWatch {
  /** Longer than a program usually takes to end after an exception. */
  private static final Duration USUAL_EXIT = Duration.ofSeconds(1);

  /** The same once it has printed a traceback. Its loggers may flush for long before it exits. */
  private static final Duration SLOW_EXIT = Duration.ofMinutes(1);

  private final Stopwatch sinceTraceback = Stopwatch.createUnstarted();
  private LogFile unread = LogFile.stderr().fromNow();

  Duration timeToOutlive() {
    LogFile read = unread;
    unread = read.fromNow();
    if (unread.start() != read.start() && ExitClassifier.hasTraceback(read)) {
      sinceTraceback.reset().start();
    }
    return sinceTraceback.isRunning() && sinceTraceback.elapsed().compareTo(SLOW_EXIT) < 0
        ? SLOW_EXIT
        : USUAL_EXIT;
  }
}
