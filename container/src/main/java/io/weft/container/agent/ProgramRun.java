package io.weft.container.agent;

import static java.util.Objects.requireNonNull;

import io.weft.core.control.Assignment;
import io.weft.core.control.Assignment.Program.ProgramCommand;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.RunStage;
import io.weft.core.control.TaskState;
import io.weft.core.net.NoFreePortException;
import io.weft.core.settings.Options;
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
 * Running   -> Closing     it has succeeded, and its --checkpoint-file is copied once more; or it
 *                          hangs or must halt, and its stacks are saved first
 * Closing   -> Ended       that is done
 * Running   -> Ended       a process failed, or a peer's node does not answer
 * any       -> Ended       the master halts it (Closing is left to finish), or it is discarded
 * </pre>
 */
final class ProgramRun {
  private static final Logger LOG = LoggerFactory.getLogger(ProgramRun.class);
  private static final ProgramExit HALTED = new ProgramExit(ProgramExit.Kind.HALTED, null, "");

  private final ProgramAgent agent;
  private final RunHost host;
  private final RunUploads uploads;
  private Assignment.Program orders;
  private RunStage stage = new RunStage.Restoring();
  private boolean copyingCheckpointFile;

  /** Null until they are started. */
  private @Nullable RunProcesses processes;

  ProgramRun(ProgramAgent agent, Assignment.Program orders, RunHost host) {
    this.agent = agent;
    this.orders = orders;
    this.host = host;
    uploads = new RunUploads(agent, host);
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
    } else if (orders.cluster() != null && stage instanceof RunStage.Ready ready) {
      start(orders.cluster(), ready.ports());
    }
    if (orders.transfer() != null) {
      uploads.start(orders.transfer());
    }
  }

  void onTick() {
    if (stage instanceof RunStage.Running running) {
      relay(false);
      copyCheckpointFile(false, () -> {});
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
    if (stage instanceof RunStage.Running) {
      processes().dumpThreads(onDump);
    }
    return stage instanceof RunStage.Running;
  }

  void halt() {
    // A process that has just ended by itself keeps its own exit.
    onProcessExit();
    if (stage instanceof RunStage.Ended) {
      kill();
    } else if (!(stage instanceof RunStage.Closing)) {
      LOG.info("The master halts the program. Killing its processes.");
      end(HALTED);
    }
  }

  /** Another run takes its place. */
  void discard() {
    LOG.info("Discarding run {}, with its processes and files.", orders.run().id());
    stage = new RunStage.Ended(null, HALTED);
    host.releasePorts();
    // What is left may hold memory or devices that the next run needs.
    if (processes != null) {
      processes.kill();
      processes.awaitGone();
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
    stage = new RunStage.Running(cluster);
    agent.report();
  }

  private void onProcessExit() {
    if (!(stage instanceof RunStage.Running running)) {
      return;
    }
    ProgramExit exit = processes().exit().orElse(null);
    if (exit != null) {
      relay(true);
      if (exit.kind() == ProgramExit.Kind.DONE) {
        stage = new RunStage.Closing(running.cluster());
        copyCheckpointFile(true, () -> end(exit));
      } else {
        end(exit);
      }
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

  /** Looks for a new version of {@code --checkpoint-file}, and then runs {@code then}. */
  private void copyCheckpointFile(boolean succeeded, Runnable then) {
    RunProcesses writers = processes();
    if (!hasRankZero()
        || agent.host.settings().find(Options.CHECKPOINT_FILE).isEmpty()
        || (copyingCheckpointFile && !succeeded)) {
      then.run();
      return;
    }
    copyingCheckpointFile = true;
    inBackground(
        () -> writers.copyCheckpointFile(succeeded),
        () -> {
          copyingCheckpointFile = false;
          then.run();
        },
        this::onCheckpointFileFailed);
  }

  private void onCheckpointFileFailed(IOException e) {
    String detail = String.valueOf(e.getMessage());
    Failure why = new Failure(Failure.Kind.CRASH, "could not copy its --checkpoint-file", detail);
    end(new ProgramExit(ProgramExit.Kind.FAILED, why, ""));
  }

  private void end(ProgramExit exit) {
    if (stage instanceof RunStage.Ended) {
      return;
    }
    LOG.info(
        "The run has ended as {}{}.",
        exit.kind(),
        exit.failure() == null ? "" : ": it " + exit.failure().cause());
    host.releasePorts();
    // After a success, a process that serves may still be needed by other ranks.
    if (exit.kind() != ProgramExit.Kind.DONE || orders.command() == ProgramCommand.HALT) {
      kill();
    }
    uploads.findSteps(orders.saved());
    stage = new RunStage.Ended(stage.cluster(), exit);
    agent.report();
  }

  /** Every rank's reports count as progress, but only rank 0 speaks to the user. */
  private void relay(boolean last) {
    if (hasRankZero()) {
      processes().relayOutput(last, agent.master::send);
    }
    agent
        .watchdog
        .takeReport(processes())
        .filter(metrics -> hasRankZero())
        .ifPresent(metrics -> agent.master.send(new Message.Reported(metrics)));
  }

  private boolean hasRankZero() {
    return processes().ranks().contains(0);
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
