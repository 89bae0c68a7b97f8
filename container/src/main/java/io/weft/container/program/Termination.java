package io.weft.container.program;

import io.weft.container.host.LogFile;
import io.weft.core.ExitCodes;
import io.weft.core.jvm.ProcFiles;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Weft's SIGTERM to a program, and whether the program then ended in good order. It does not change
 * once the signal is sent, so any thread may ask it.
 */
final class Termination {
  private static final Logger LOG = LoggerFactory.getLogger(Termination.class);
  private static final int SIGTERM = 15;
  private static final Pattern SHELL = Pattern.compile(".*/(ba|da|k|z)?sh|.*/busybox");

  /** The kernel dates a file by a clock that lags by up to this much. */
  private static final Duration FILE_CLOCK_LAG = Duration.ofMillis(10);

  private final List<Process> started;
  private final List<ProcessHandle> signalled;
  private final LogFile errors = LogFile.stderr().fromNow();
  private final Instant sentAt;
  private final boolean mayVouch;

  /**
   * Sends the signal.
   *
   * @param isSaving whether a checkpoint's file is open. A handler that exits would cut it short
   */
  Termination(List<Process> started, boolean isSaving) {
    this.started = started;
    signalled = started.stream().flatMap(process -> recipientsFrom(process.toHandle())).toList();
    mayVouch =
        !isSaving && signalled.stream().anyMatch(process -> ProcFiles.catches(process, SIGTERM));
    sentAt = Instant.now().minus(FILE_CLOCK_LAG);
    signalled.forEach(ProcessHandle::destroy);
    LOG.info("Sent SIGTERM to the processes {}.", signalled);
  }

  /** Those that have the signal and have not ended. Their parents may have. */
  List<ProcessHandle> living() {
    return signalled.stream().filter(ProcFiles::isRunning).toList();
  }

  boolean isOver() {
    return started.stream().noneMatch(Process::isAlive) && living().isEmpty();
  }

  /**
   * The time of the signal, if the program has handled it and ended. Handlers exit with any code,
   * so only another signal or a traceback shows that one broke off.
   */
  Optional<Instant> vouchesFrom() {
    return mayVouch
            && isOver()
            && started.stream()
                .map(Process::exitValue)
                .noneMatch(
                    code -> ExitCodes.isSignal(code) && code != ExitCodes.SIGNALLED + SIGTERM)
            && !ExitClassifier.hasTraceback(errors)
        ? Optional.of(sentAt)
        : Optional.empty();
  }

  /**
   * A program that handles the signal is left to end its own children. PyTorch's data loaders, for
   * one, would otherwise take it down before it has saved. A shell passes no signal on, and neither
   * does a process that dies of it.
   */
  private static Stream<ProcessHandle> recipientsFrom(ProcessHandle process) {
    boolean handles =
        ProcFiles.catches(process, SIGTERM)
            && !SHELL.matcher(process.info().command().orElse("")).matches();
    return Stream.concat(
        Stream.of(process),
        handles ? Stream.empty() : process.children().flatMap(Termination::recipientsFrom));
  }
}
