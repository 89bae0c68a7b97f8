package io.weft.container.program;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import io.weft.container.host.ContainerEnvironment;
import io.weft.container.host.LogFile;
import io.weft.container.host.Supervisor;
import io.weft.core.control.Assignment;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.Role;
import io.weft.core.control.RunSpec;
import io.weft.core.control.RunStage;
import io.weft.core.control.TaskState;
import io.weft.core.framework.Launch;
import io.weft.core.framework.Peer;
import io.weft.core.job.JobSpec;
import io.weft.core.net.NoFreePortException;
import io.weft.core.net.Ports;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.task.Background;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One start of the program in this container, from its restore to its end. On the agent's thread.
 */
// A future's callback only hands over to the agent's thread, where failures are caught.
@SuppressWarnings("FutureReturnValueIgnored")
final class ProgramRun {
  private static final Logger LOG = LoggerFactory.getLogger(ProgramRun.class);

  private sealed interface Stage {}

  private record Restoring() implements Stage {}

  private record Damaged(String why) implements Stage {}

  /** The ports are held until the last moment. */
  private record Ready(List<ServerSocketChannel> sockets) implements Stage {
    List<Integer> ports() {
      return sockets.stream().map(socket -> socket.socket().getLocalPort()).toList();
    }
  }

  private record NoFreePort(Failure failure) implements Stage {}

  private record Running(ProgramWatchdog watchdog) implements Stage {}

  /** Its end is certain, but there is still something to save first. */
  private record Closing() implements Stage {}

  private record Ended(ProgramExit exit) implements Stage {}

  private final ProcessEnvironment environment;
  private final RunSpec run;
  private final Executor thread;
  private final Supervisor.Uplink master;
  private final RunFiles runFiles;
  private final Stopwatch age = Stopwatch.createStarted();
  private Assignment.Program duty;
  private Stage stage = new Restoring();
  private @Nullable Processes processes;
  private @Nullable ClusterSpec cluster;
  private Optional<FirewallCheck> firewall = Optional.empty();
  private List<OutputRelay> relays = List.of();

  ProgramRun(
      ProcessEnvironment environment,
      Assignment.Program duty,
      Background background,
      Supervisor.Uplink master) {
    this.environment = environment;
    this.duty = duty;
    this.run = duty.run();
    this.thread = background.own();
    this.master = master;
    runFiles = new RunFiles(environment, run, background, master::report);
    runFiles.restore(() -> onRestored(null), this::onRestored);
  }

  RunSpec run() {
    return run;
  }

  long pid() {
    return processes == null ? 0 : processes.pid();
  }

  /** Why this container cannot take part, if it cannot. */
  @Nullable Failure failure() {
    return stage instanceof NoFreePort noFreePort ? noFreePort.failure() : null;
  }

  TaskState.Program state() {
    RunStage told;
    if (stage instanceof Ready ready) {
      told = new RunStage.Ready(ready.ports());
    } else if (stage instanceof Damaged damaged) {
      told = new RunStage.Damaged(damaged.why());
    } else if (stage instanceof Ended ended) {
      told = new RunStage.Ended(cluster, ended.exit());
    } else {
      told = cluster == null ? new RunStage.Restoring() : new RunStage.Running(cluster);
    }
    return new TaskState.Program(run, told, runFiles.steps(), runFiles.transferred());
  }

  void follow(Assignment.Program newDuty) {
    duty = newDuty;
    if (duty.command() == Assignment.Program.ProgramCommand.DUMP_AND_HALT
        && stage instanceof Running) {
      dumpAndEnd(ProgramExit.Kind.HALTED, null);
    } else if (duty.command() == Assignment.Program.ProgramCommand.HALT
        || duty.command() == Assignment.Program.ProgramCommand.DUMP_AND_HALT) {
      halt();
    } else if (duty.cluster() != null && stage instanceof Ready ready) {
      start(duty.cluster(), ready.ports());
    }
    if (duty.transfer() != null) {
      runFiles.send(duty.transfer());
    }
  }

  void onTick() {
    if (stage instanceof Running running && processes != null) {
      relay(running.watchdog(), false);
      runFiles.lookAtFile(processes, false, () -> {}, this::onFileUnsaved);
      running
          .watchdog()
          .overdue(duty.command() == Assignment.Program.ProgramCommand.FINISH)
          .ifPresent(failure -> dumpAndEnd(ProgramExit.Kind.HUNG, failure));
    }
    if (stage instanceof Running) {
      firewall
          .flatMap(check -> check.blocked(age.elapsed()))
          .ifPresent(failure -> end(new ProgramExit(ProgramExit.Kind.UNANSWERED, failure, "")));
    }
    runFiles.lookAtSteps(duty.saved());
  }

  /** Asks the processes that have imported {@code weft}; any other would die of the signal. */
  Optional<CompletableFuture<String>> dumpThreads() throws IOException {
    if (processes == null || !(stage instanceof Running)) {
      return Optional.empty();
    }
    Path announced = environment.home().run(run.id()).reports();
    List<Long> pids =
        processes.tree().stream()
            .map(ProcessHandle::pid)
            .filter(pid -> Files.exists(announced.resolve(pid.toString())))
            .toList();
    return Optional.of(
        pids.isEmpty()
            ? CompletableFuture.completedFuture(
                "Only a Python program that imports weft can show its stacks while it runs.")
            : processes.dump("USR2", pids));
  }

  void halt() {
    // A process that has just ended by itself keeps its own ending.
    onExit();
    if (stage instanceof Ended) {
      killProcesses();
    } else if (!(stage instanceof Closing)) {
      end(new ProgramExit(ProgramExit.Kind.HALTED, null, ""));
    }
  }

  /** Another run takes its place. */
  void discard() {
    releasePorts();
    stage = new Closing();
    killProcesses();
    // What is left may hold memory or devices that the next run needs.
    if (processes != null) {
      processes.awaitGone();
    }
    runFiles.discard();
  }

  private void onRestored(@Nullable IOException failure) {
    if (!(stage instanceof Restoring)) {
      return;
    }
    if (failure != null && !(failure instanceof DamagedCheckpointException)) {
      throw new UncheckedIOException(failure);
    }
    stage = failure != null ? new Damaged(String.valueOf(failure.getMessage())) : reservePorts();
    master.report();
    follow(duty);
  }

  private void start(ClusterSpec given, List<Integer> ports) {
    JobSpec job = environment.job();
    Role role = Role.of(environment.task());
    Route route = Route.find(ContainerEnvironment.name(), given);
    LOG.info(
        "The program's other containers reach this one at {} ({}). Its ports are {}.",
        route.address(),
        route.interfaceName().map("interface "::concat).orElse("all are on this node"),
        ports);
    List<Launch> launches = route.launches(job, given, role, run, environment.gpus().size(), ports);
    if (role == Role.WORKER && run.rank() == 0) {
      relays =
          Stream.of(LogFile.stdout(), LogFile.stderr())
              .map(log -> new OutputRelay(log.fromNow(), master))
              .toList();
    }
    runFiles.assign(
        role == Role.WORKER ? launches.stream().map(Launch::rank).distinct().toList() : List.of());
    releasePorts();
    try {
      processes = new Processes(launches, environment, run, () -> thread.execute(this::onExit));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    cluster = given;
    firewall = firewallCheck(Route.hostsOf(given), processes);
    stage =
        new Running(
            new ProgramWatchdog(
                processes, environment.home().run(run.id()), job.settings(), environment.home()));
    master.report();
  }

  /** A plain program's connections are its own affair, and it may do without them. */
  private Optional<FirewallCheck> firewallCheck(List<String> hosts, Processes started) {
    Settings settings = environment.job().settings();
    return hosts.size() > 1 && settings.get(Options.FRAMEWORK).isCollective()
        ? Optional.of(
            new FirewallCheck(
                settings.find(Options.PORTS).orElse(null),
                hosts,
                run.restarts() == 0,
                started::tree))
        : Optional.empty();
  }

  private void onExit() {
    Processes own = processes;
    if (stage instanceof Running running && own != null) {
      own.ending()
          .ifPresent(
              exit -> {
                relay(running.watchdog(), true);
                if (exit.kind() == ProgramExit.Kind.DONE) {
                  stage = new Closing();
                  runFiles.lookAtFile(own, true, () -> end(exit), this::onFileUnsaved);
                } else {
                  end(exit);
                }
              });
    }
  }

  /** Python's fault handler writes every thread's stack as the process dies of this signal. */
  private void dumpAndEnd(ProgramExit.Kind kind, @Nullable Failure failure) {
    Processes own = requireNonNull(processes);
    stage = new Closing();
    try {
      own.dump("ABRT", own.tree().stream().map(ProcessHandle::pid).toList())
          .thenAcceptAsync(threads -> end(new ProgramExit(kind, failure, threads)), thread);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void onFileUnsaved(IOException e) {
    if (!(stage instanceof Ended)) {
      end(
          new ProgramExit(
              ProgramExit.Kind.FAILED,
              new Failure(
                  Failure.Kind.CRASH,
                  "could not copy its --checkpoint-file",
                  String.valueOf(e.getMessage())),
              ""));
    }
  }

  private void end(ProgramExit exit) {
    releasePorts();
    // After a success, a process that serves may still be needed by other ranks.
    if (exit.kind() != ProgramExit.Kind.DONE
        || duty.command() == Assignment.Program.ProgramCommand.HALT) {
      killProcesses();
    }
    runFiles.lookAtSteps(duty.saved());
    stage = new Ended(exit);
    master.report();
  }

  private void relay(ProgramWatchdog watchdog, boolean last) {
    relays.forEach(relay -> relay.pump(last));
    watchdog
        .takeReport()
        .filter(metrics -> !relays.isEmpty())
        .ifPresent(metrics -> master.send(new Message.Reported(metrics)));
  }

  private void killProcesses() {
    if (processes != null) {
      processes.kill();
    }
  }

  private void releasePorts() {
    if (stage instanceof Ready ready) {
      ready.sockets().forEach(IOUtils::closeQuietly);
    }
  }

  private Stage reservePorts() {
    Ports ports = Ports.of(ContainerEnvironment.name(), environment.job().settings());
    List<ServerSocketChannel> sockets = new ArrayList<>();
    try {
      while (sockets.size() < Peer.PORTS) {
        sockets.add(ports.reserve());
      }
      return new Ready(sockets);
    } catch (NoFreePortException e) {
      LOG.error("{}", e.getMessage());
      sockets.forEach(IOUtils::closeQuietly);
      return new NoFreePort(Supervisor.failureOf(e));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
