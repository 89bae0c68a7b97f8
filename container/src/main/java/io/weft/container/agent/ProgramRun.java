package io.weft.container.agent;

import static java.util.Objects.requireNonNull;

import io.weft.core.control.Assignment;
import io.weft.core.control.Assignment.Program.ProgramCommand;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.Failure;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.RunStage;
import io.weft.core.control.TaskState;
import io.weft.core.net.NoFreePortException;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.storage.DamagedCheckpointException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One start of a user's program in this container, from the restoring of its checkpoint to its end.
 * Its state is the {@link RunStage} that the master is told. A run starts its processes at most
 * once, and the first exit that it reports stays. Its steps and its output can still be uploaded
 * after its end, until the agent discards it. On the agent's thread.
 *
 * <pre>
 * Restoring -> Ready       the checkpoint is on the local disk, and ports are reserved
 * Restoring -> Damaged     the checkpoint is not whole
 * Restoring -> NoFreePort  every port of --ports is in use
 * Ready     -> Running     the orders have the cluster
 * Running   -> Terminating the master asks for SIGTERM
 * Running   -> Closing     it has succeeded, and its saved files are looked at once more; or it
 *                          hangs or must halt, and its stacks are saved first
 * Terminating -> Closing   its processes have ended. The run is then halted, whatever their codes
 * Closing   -> Ended       that is done, and any --tensorboard events are stored
 * Running   -> Ended       a process failed, or a peer's node does not answer
 * any       -> Ended       the master halts it (Closing is left to finish), or it is discarded
 * </pre>
 */
final class ProgramRun {
  private static final Logger LOG = LoggerFactory.getLogger(ProgramRun.class);

  private final ProgramAgent agent;
  private final RunHost host;
  private final RunUploads uploads;
  private final MetricsRelay metrics;
  private Assignment.Program orders;
  private RunStage stage = new RunStage.Restoring();
  private boolean isLookingAtSavedFiles;
  private boolean hasUnstoredEvents;

  /** Null until they are started. */
  private @Nullable RunProcesses processes;

  ProgramRun(ProgramAgent agent, Assignment.Program orders, RunHost host) {
    this.agent = agent;
    this.orders = orders;
    this.host = host;
    uploads = new RunUploads(agent, host);
    metrics = new MetricsRelay(agent.host, agent.master);
    LOG.info(
        "Run {} begins: rank {}, after {} restarts, from {}.",
        orders.run().id(),
        orders.run().rank(),
        orders.run().restarts(),
        orders.run().checkpoint() == null
            ? "the beginning"
            : "step " + orders.run().step() + " in " + orders.run().checkpoint());
    inBackground(host::restore, () -> onRestored(null), this::onRestored);
  }

  boolean isOf(Assignment.Program other) {
    return orders.run().equals(other.run());
  }

  Agent.TaskSnapshot snapshot(long incarnation) {
    return new Agent.TaskSnapshot(
        incarnation,
        processes == null ? 0 : processes.pid(),
        new TaskState.Program(orders.run(), stage, uploads.steps(), uploads.transferred()),
        stage instanceof RunStage.NoFreePort none ? none.failure() : null);
  }

  void follow(Assignment.Program newest) {
    orders = newest;
    ProgramCommand command = orders.command();
    if (command == ProgramCommand.DUMP_AND_HALT && stage instanceof RunStage.Running running) {
      dumpAndEnd(running, ProgramExit.Kind.HALTED, null);
    } else if (command == ProgramCommand.HALT || command == ProgramCommand.DUMP_AND_HALT) {
      halt();
    } else if (command == ProgramCommand.TERMINATE) {
      terminate();
    } else if (orders.cluster() != null && stage instanceof RunStage.Ready ready) {
      start(orders.cluster(), ready.ports());
    }
    if (orders.transfer() != null) {
      uploads.start(orders.transfer());
    }
  }

  void onTick() {
    if (isAlive()) {
      relay(false);
      lookAtSavedFiles(false, () -> {});
    } else {
      metrics.send(List.of());
    }
    if (stage instanceof RunStage.Terminating) {
      processes().terminate();
      // The end of a process that has outlived its parent is announced by nothing.
      onProcessExit();
    }
    if (stage instanceof RunStage.Running running) {
      agent
          .watchdog
          .overdue(processes(), orders.command() == ProgramCommand.FINISH)
          .ifPresent(failure -> dumpAndEnd(running, ProgramExit.Kind.HUNG, failure));
    }
    if (stage instanceof RunStage.Running) {
      processes()
          .blockedConnection()
          .ifPresent(failure -> end(new ProgramExit(ProgramExit.Kind.UNANSWERED, failure, "")));
    }
    uploads.findSteps(orders.saved());
  }

  boolean dumpThreads(Consumer<String> onDump) throws IOException {
    if (isAlive()) {
      processes().dumpThreads(onDump);
    }
    return isAlive();
  }

  private boolean isAlive() {
    return stage instanceof RunStage.Running || stage instanceof RunStage.Terminating;
  }

  private void terminate() {
    // A process that has just ended by itself keeps its own exit.
    onProcessExit();
    if (stage instanceof RunStage.Running running) {
      LOG.info("The master asks the program to save and end.");
      stage = new RunStage.Terminating(running.cluster());
      agent.report();
      processes().terminate();
    } else if (stage.startedIn().isEmpty()) {
      halt();
    }
  }

  void halt() {
    // A process that has just ended by itself keeps its own exit.
    onProcessExit();
    if (stage instanceof RunStage.Ended) {
      kill();
    } else if (!(stage instanceof RunStage.Closing)) {
      LOG.info("The master halts the program. Killing its processes.");
      end(ProgramExit.HALTED);
    }
  }

  /** Another run takes its place. */
  void discard() {
    LOG.info("Discarding run {}, with its processes and files.", orders.run().id());
    stage = new RunStage.Ended(null, ProgramExit.HALTED);
    host.releasePorts();
    // What is left may hold memory or devices that the next run needs.
    if (processes != null) {
      processes.kill();
      processes.awaitGone();
      finishEvents(() -> {});
    }
    agent.background.workThread().execute(host::removeFiles);
  }

  private void onRestored(@Nullable IOException failure) {
    if (!(stage instanceof RunStage.Restoring)) {
      return;
    }
    if (failure instanceof DamagedCheckpointException) {
      LOG.warn("The checkpoint cannot be restored: {}", failure.getMessage());
      stage = new RunStage.Damaged(String.valueOf(failure.getMessage()));
    } else if (failure != null) {
      throw new UncheckedIOException(failure);
    } else {
      stage = reservePorts();
    }
    agent.report();
    follow(orders);
  }

  private RunStage reservePorts() {
    try {
      List<Integer> ports = host.reservePorts();
      LOG.info("Ready to start at step {}, with the ports {}.", orders.run().step(), ports);
      return new RunStage.Ready(ports);
    } catch (NoFreePortException e) {
      LOG.error("{}", e.getMessage());
      host.releasePorts();
      return new RunStage.NoFreePort(Failure.noFreePort(e));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void start(ClusterSpec cluster, List<Integer> ports) {
    LOG.info(
        "Starting the program, as one of {} workers and {} servers.",
        cluster.workers().size(),
        cluster.servers().size());
    try {
      processes = host.start(cluster, ports, this::onProcessExit);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    uploads.onStarted(processes.ranks());
    agent.watchdog.onStarted();
    hasUnstoredEvents = agent.host.settings().has(Options.TENSORBOARD);
    stage = new RunStage.Running(cluster);
    agent.report();
  }

  private void onProcessExit() {
    ProgramExit exit = isAlive() ? processes().exit().orElse(null) : null;
    if (exit == null) {
      return;
    }
    relay(true);
    ProgramExit counted = stage instanceof RunStage.Terminating ? ProgramExit.HALTED : exit;
    if (counted.failure() == null) {
      stage = new RunStage.Closing(stage.startedIn().orElseThrow());
      lookAtSavedFiles(true, () -> end(counted));
    } else {
      end(counted);
    }
  }

  private void dumpAndEnd(
      RunStage.Running running, ProgramExit.Kind kind, @Nullable Failure failure) {
    LOG.info(
        "Aborting the program, to get its stacks: {}.",
        failure == null ? "the master says that a rank hangs" : "it " + failure.cause());
    stage = new RunStage.Closing(running.cluster());
    try {
      processes().abort(threads -> end(new ProgramExit(kind, failure, threads)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Looks for a new version of {@code --checkpoint-file} or its folder, and then runs {@code then}.
   */
  private void lookAtSavedFiles(boolean last, Runnable then) {
    Settings settings = agent.host.settings();
    Option<String> option =
        settings.has(Options.CHECKPOINT_FOLDER)
            ? Options.CHECKPOINT_FOLDER
            : Options.CHECKPOINT_FILE;
    if (!settings.has(option) || (isLookingAtSavedFiles && !last)) {
      then.run();
      return;
    }
    isLookingAtSavedFiles = true;
    inBackground(
        processes()::lookAtSavedFiles,
        () -> {
          isLookingAtSavedFiles = false;
          then.run();
        },
        e -> {
          Failure why =
              new Failure(
                  Failure.Kind.CRASH,
                  "could not copy its " + option.flag(),
                  String.valueOf(e.getMessage()));
          end(new ProgramExit(ProgramExit.Kind.FAILED, why, ""));
        });
  }

  /** Returns false, and does nothing, if there are no events to store. */
  private boolean finishEvents(Runnable then) {
    if (!hasUnstoredEvents) {
      return false;
    }
    hasUnstoredEvents = false;
    processes().finishEvents(then);
    return true;
  }

  private void end(ProgramExit exit) {
    if (stage instanceof RunStage.Ended) {
      return;
    }
    host.releasePorts();
    // After a success, a process that serves may still be needed by other ranks.
    if (exit.kind() != ProgramExit.Kind.DONE || orders.command() == ProgramCommand.HALT) {
      kill();
    }
    Runnable onStored =
        () -> {
          if (stage instanceof RunStage.Closing) {
            relay(true);
            end(exit);
          }
        };
    if (finishEvents(onStored)) {
      stage = new RunStage.Closing(stage.startedIn().orElseThrow());
      return;
    }
    LOG.info(
        "The run has ended as {}{}.",
        exit.kind(),
        exit.failure() == null ? "" : ": it " + exit.failure().cause());
    uploads.findSteps(orders.saved());
    stage = new RunStage.Ended(stage.cluster(), exit);
    agent.report();
  }

  /** Every rank's reports count as progress, but only rank 0 speaks to the user. */
  private void relay(boolean last) {
    RunProcesses.Reports reports = processes().takeReports();
    if (reports.hasReported()) {
      agent.watchdog.onReported();
    }
    if (processes().ranks().contains(0)) {
      processes().relayOutput(last, agent.master::send);
      metrics.send(reports.shown());
    }
  }

  private void kill() {
    if (processes != null) {
      processes.kill();
    }
  }

  private RunProcesses processes() {
    return requireNonNull(processes);
  }

  private interface Blocking {
    void run() throws IOException;
  }

  private void inBackground(Blocking work, Runnable onDone, Consumer<IOException> onFailed) {
    agent.background.run(
        () -> {
          work.run();
          return onDone;
        },
        Runnable::run,
        onFailed);
  }
}
