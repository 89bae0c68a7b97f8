package io.weft.container.program;

import com.google.common.base.Suppliers;
import io.weft.container.checkpoint.Writers;
import io.weft.container.host.LogFile;
import io.weft.container.host.ProcessSignals;
import io.weft.core.ExitCodes;
import io.weft.core.jvm.ProcFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Weft's SIGTERM to a program, and whether the program then ended in good order.
 *
 * <p>A process that handles the signal gets it alone, and is left to end its own children.
 * PyTorch's data loaders, for one, would otherwise take it down before it has saved. A shell passes
 * no signal on, so its children get it too. The processes above a handler, such as a script that
 * started it, are stopped until they are killed. They then start no further command, and leave the
 * handler's exit code to be read. If there is no handler, every process gets the signal.
 *
 * <p>Any thread may ask it.
 */
final class Termination {
  private static final Logger LOG = LoggerFactory.getLogger(Termination.class);
  private static final int SIGTERM = 15;
  private static final Pattern SHELL = Pattern.compile(".*/(ba|da|k|z)?sh|.*/busybox");

  /** The kernel dates a file by a clock that lags by up to this much. */
  private static final Duration FILE_CLOCK_LAG = Duration.ofMillis(10);

  private final List<Process> started;
  private final List<ProcessHandle> signalled = new ArrayList<>();
  private final List<ProcessHandle> handlers = new ArrayList<>();
  private final Set<ProcessHandle> held = new HashSet<>();
  private final LogFile errors = LogFile.stderr().fromNow();
  private final boolean wasSaving;
  private final Instant sentAt;

  /** Worked out once, when it is first seen to be over, since the exit codes then go. */
  private final Supplier<Boolean> endedInOrder = Suppliers.memoize(this::hasEndedInOrder);

  /**
   * Sends the signal. All processes are stopped meanwhile, so that none begins a save unseen.
   *
   * @param isSaving whether a checkpoint's file is open. An exit would then cut it short
   */
  Termination(List<Process> started, BooleanSupplier isSaving) {
    this.started = started;
    List<ProcessHandle> all =
        started.stream().flatMap(process -> treeOf(process.toHandle())).toList();
    send("STOP", all);
    for (Process process : started) {
      if (!findHandlers(process.toHandle())) {
        treeOf(process.toHandle()).forEach(signalled::add);
      }
    }
    wasSaving = isSaving.getAsBoolean();
    sentAt = Instant.now().minus(FILE_CLOCK_LAG);
    signalled.forEach(ProcessHandle::destroy);
    send("CONT", all.stream().filter(process -> !held.contains(process)).toList());
    LOG.info("Sent SIGTERM to the processes {}, of which {} handle it.", signalled, handlers);
  }

  /** Those that have the signal and have not ended. Their parents may have. */
  List<ProcessHandle> living() {
    return signalled.stream().filter(ProcFiles::isRunning).toList();
  }

  /** Whether this has stopped the process. */
  boolean holds(ProcessHandle process) {
    return held.contains(process);
  }

  boolean isOver() {
    return started.stream().allMatch(process -> !process.isAlive() || holds(process.toHandle()))
        && living().isEmpty();
  }

  /** As {@link Writers#vouchFrom}. Without a handler, no save can have followed the signal. */
  Optional<Instant> vouchesFrom() {
    return !wasSaving && isOver() && endedInOrder.get()
        ? Optional.of(handlers.isEmpty() ? Instant.MAX : sentAt)
        : Optional.empty();
  }

  /**
   * Handlers exit with any code, so only another signal or a traceback shows that one broke off.
   */
  private boolean hasEndedInOrder() {
    return Stream.concat(
                started.stream().filter(process -> !process.isAlive()).map(Process::exitValue),
                handlers.stream().flatMap(process -> ProcFiles.exitCodeOf(process).stream()))
            .noneMatch(code -> ExitCodes.isSignal(code) && code != ExitCodes.SIGNALLED + SIGTERM)
        && (handlers.isEmpty() || !ExitClassifier.hasTraceback(errors));
  }

  /** Returns whether there is a handler at or below the process. */
  private boolean findHandlers(ProcessHandle process) {
    if (ProcFiles.catches(process, SIGTERM)) {
      handlers.add(process);
      recipientsFrom(process).forEach(signalled::add);
      return true;
    }
    for (ProcessHandle child : process.children().toList()) {
      if (findHandlers(child)) {
        held.add(process);
      }
    }
    return held.contains(process);
  }

  private static Stream<ProcessHandle> recipientsFrom(ProcessHandle process) {
    boolean handles =
        ProcFiles.catches(process, SIGTERM)
            && !SHELL.matcher(process.info().command().orElse("")).matches();
    return Stream.concat(
        Stream.of(process),
        handles ? Stream.empty() : process.children().flatMap(Termination::recipientsFrom));
  }

  private static Stream<ProcessHandle> treeOf(ProcessHandle process) {
    return Stream.concat(Stream.of(process), process.descendants());
  }

  private static void send(String signal, List<ProcessHandle> processes) {
    try {
      ProcessSignals.send(List.of(signal), processes).join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
