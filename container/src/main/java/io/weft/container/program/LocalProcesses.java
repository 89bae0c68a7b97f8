package io.weft.container.program;

import com.google.common.base.Stopwatch;
import io.weft.container.agent.RunProcesses;
import io.weft.container.checkpoint.FolderLayout;
import io.weft.container.checkpoint.RunFolder;
import io.weft.container.checkpoint.SavedFiles;
import io.weft.container.checkpoint.Writers;
import io.weft.container.host.ContainerEnvironment;
import io.weft.container.host.LogFile;
import io.weft.container.host.ProcessReaper;
import io.weft.container.metrics.TensorBoardFolder;
import io.weft.core.ExitCodes;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.Role;
import io.weft.core.control.RunSpec;
import io.weft.core.framework.Launch;
import io.weft.core.jvm.ProcFiles;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The real processes of one run, with all that they have started. Once they are started, the
 * background thread too may look at them.
 */
final class LocalProcesses implements RunProcesses, Writers {
  private static final Logger LOG = LoggerFactory.getLogger(LocalProcesses.class);

  /** SIGTERM waits this long for a checkpoint's files to be closed. */
  private static final Duration SAVE_WAIT = Duration.ofSeconds(3);

  private final ProcessEnvironment environment;
  private final RunSpec run;
  private final RunFolder folder;
  private final Executor agentThread;
  private final List<Launch> launches;
  private final List<Process> started = new ArrayList<>();
  private final List<Process> deciding = new ArrayList<>();
  private final Stopwatch age = Stopwatch.createStarted();
  private final LogFile stderr = LogFile.stderr().fromNow();
  private final List<OutputRelay> relays =
      List.of(new OutputRelay(LogFile.stdout().fromNow()), new OutputRelay(stderr));
  private final Stopwatch sinceAskedToEnd = Stopwatch.createUnstarted();

  /** The processes that have ended, in that order. */
  private final Queue<Process> ended = new ConcurrentLinkedQueue<>();

  private final Optional<SavedFiles> savedFiles;
  private final ProgramReports reports;
  private final FirewallCheck firewall;
  private final ProcessReaper reaper;

  /** The background thread owns it. */
  private final TracebackWatch tracebacks = new TracebackWatch();

  // The agent's thread sets these, and the background thread reads them too.
  private volatile @Nullable Termination termination;
  private volatile boolean wasCutShort;

  LocalProcesses(
      ProcessEnvironment environment,
      RunSpec run,
      ClusterSpec cluster,
      List<Integer> ports,
      Optional<SavedFiles> savedFiles,
      Optional<TensorBoardFolder> tensorBoard,
      Executor agentThread)
      throws IOException {
    this.environment = environment;
    this.run = run;
    this.agentThread = agentThread;
    folder = environment.home().run(run.id());
    Route route = Route.find(ContainerEnvironment.name(), cluster);
    LOG.info(
        "The program's other containers reach this one at {} ({}). Its ports are {}.",
        route.address(),
        route.interfaceName().map("interface "::concat).orElse("all are on this node"),
        ports);
    Role role = Role.of(environment.task());
    launches =
        route.launches(environment.job(), cluster, role, run, environment.gpus().size(), ports);
    Settings settings = environment.job().settings();
    this.savedFiles = savedFiles;
    reports = new ProgramReports(folder, launches.stream().map(Launch::rank).toList(), tensorBoard);
    // A plain program's connections are its own affair, and it may do without them.
    List<String> hosts = Route.hostsOf(cluster);
    boolean needsPeers = hosts.size() > 1 && settings.get(Options.FRAMEWORK).isCollective();
    firewall =
        new FirewallCheck(
            settings.find(Options.PORTS).orElse(null),
            needsPeers ? hosts : List.of(),
            run.restarts() == 0,
            this::tree);
    reaper = ProcessReaper.of(run.id());
  }

  // A future's callback only hands over to the agent's thread, where failures are caught.
  @SuppressWarnings("FutureReturnValueIgnored")
  void start(Runnable onExit) throws IOException {
    for (Launch launch : launches) {
      Files.createDirectories(folder.checkpoints(launch.rank()));
      Files.createDirectories(folder.output(launch.rank()));
      Files.createDirectories(folder.reports());
      Path script = folder.root().resolve("launch-" + started.size());
      LaunchScript.write(script, environment.of(launch, launches.size(), run), launch.command());
      ProcessBuilder builder =
          new ProcessBuilder("sh", script.toString())
              .redirectInput(new File("/dev/null"))
              .redirectOutput(LogFile.stdout().appending())
              .redirectError(stderr.appending());
      // ps-lite would take it for its own port.
      builder.environment().remove("PORT");
      // LC_ALL is set for the agent's own sake, and would override a LANG from --env.
      builder.environment().remove("LC_ALL");
      Process process = builder.start();
      started.add(process);
      if (launch.isAwaited()) {
        deciding.add(process);
      }
      // The command is not logged, since its arguments may hold a secret.
      LOG.info("Started process {} for rank {}, from {}.", process.pid(), launch.rank(), script);
      process
          .onExit()
          .thenRun(
              () -> {
                LOG.info("Process {} {}.", process.pid(), ExitCodes.inWords(process.exitValue()));
                ended.add(process);
                agentThread.execute(onExit);
              });
    }
  }

  @Override
  public long pid() {
    return started.get(0).isAlive() ? started.get(0).pid() : 0;
  }

  @Override
  public List<Integer> ranks() {
    return Role.of(environment.task()) == Role.WORKER
        ? launches.stream().map(Launch::rank).distinct().toList()
        : List.of();
  }

  @Override
  public boolean hasFailed() {
    Termination sent = termination;
    return wasCutShort
        || (sent == null
            ? started.stream().anyMatch(LocalProcesses::endedInFailure) && !hasSucceeded()
            : sent.isOver() && sent.vouchesFrom().isEmpty());
  }

  @Override
  public Duration timeToOutlive() {
    return tracebacks.timeToOutlive();
  }

  @Override
  public boolean isFrozen() {
    Termination sent = termination;
    return tree().stream()
        .anyMatch(
            process -> ProcFiles.isStopped(process) && (sent == null || !sent.holds(process)));
  }

  @Override
  public Optional<Instant> vouchFrom() {
    Termination sent = termination;
    if (wasCutShort) {
      return Optional.empty();
    }
    return sent != null
        ? sent.vouchesFrom()
        : hasSucceeded() ? Optional.of(Instant.MIN) : Optional.empty();
  }

  @Override
  public Optional<ProgramExit> exit() {
    if (termination != null) {
      return termination.isOver() ? Optional.of(ProgramExit.HALTED) : Optional.empty();
    } else if (hasSucceeded()) {
      return Optional.of(ProgramExit.DONE);
    }
    // They share one standard error, so the first to fail is taken for the cause.
    return Stream.concat(ended.stream(), started.stream())
        .filter(LocalProcesses::endedInFailure)
        .findFirst()
        .map(this::failureOf);
  }

  @Override
  public List<ProcessHandle> tree() {
    Termination sent = termination;
    return Stream.concat(
            started.stream().filter(Process::isAlive).map(Process::toHandle),
            sent == null ? Stream.empty() : sent.living().stream())
        .flatMap(process -> Stream.concat(Stream.of(process), process.descendants()))
        .distinct()
        .toList();
  }

  /** The processes that only serve are left, since the others may need them to save. */
  @Override
  public void terminate() {
    if (termination != null || deciding.isEmpty()) {
      return;
    } else if (!sinceAskedToEnd.isRunning()) {
      sinceAskedToEnd.start();
    }
    if (exit().isEmpty() && (!isSaving() || sinceAskedToEnd.elapsed().compareTo(SAVE_WAIT) >= 0)) {
      termination = new Termination(deciding, this::isSaving);
    }
  }

  @Override
  public Activity activity() {
    List<ProcessHandle> tree = tree();
    return new Activity(
        tree.stream().anyMatch(ProcFiles::isStopped),
        LogFile.stdout().fromNow().start() + stderr.fromNow().start(),
        tree.stream()
            .flatMap(process -> process.info().totalCpuDuration().stream())
            .reduce(Duration.ZERO, Duration::plus));
  }

  @Override
  public Reports takeReports() {
    return reports.take();
  }

  // The callback only hands over to the agent's thread, where failures are caught.
  @SuppressWarnings("FutureReturnValueIgnored")
  @Override
  public void finishEvents(Runnable onDone) {
    reports.finish().whenComplete((done, late) -> agentThread.execute(onDone));
  }

  @Override
  public Optional<Failure> blockedConnection() {
    return firewall.blocked(age.elapsed());
  }

  @Override
  public void relayOutput(boolean last, Predicate<Message> master) {
    relays.forEach(relay -> relay.send(last, master));
  }

  @Override
  public void lookAtSavedFiles() throws IOException {
    if (savedFiles.isPresent()) {
      savedFiles.get().look(this);
    }
  }

  /** Asks the processes that have imported {@code weft}; any other would die of the signal. */
  @Override
  public void dumpThreads(Consumer<String> onDump) throws IOException {
    List<ProcessHandle> asked =
        tree().stream()
            .filter(process -> Files.exists(folder.reports().resolve(Long.toString(process.pid()))))
            .toList();
    if (asked.isEmpty()) {
      onDump.accept("Only a Python program that imports weft can show its stacks while it runs.");
    } else {
      stderr.readAnswerTo(List.of("USR2", "CONT"), asked, agentThread, onDump);
    }
  }

  /** Python's fault handler writes every thread's stack as the process dies of this signal. */
  @Override
  public void abort(Consumer<String> onDump) throws IOException {
    wasCutShort = true;
    stderr.readAnswerTo(List.of("ABRT", "CONT"), tree(), agentThread, onDump);
  }

  @Override
  public void kill() {
    wasCutShort |= vouchFrom().isEmpty();
    // The reaper finds those that have left the tree, and this those that have dropped their mark.
    tree().forEach(ProcessHandle::destroyForcibly);
    reaper.begin();
  }

  @Override
  public void awaitGone() {
    reaper.close();
    reports.close();
  }

  private boolean hasSucceeded() {
    return (deciding.isEmpty() ? started : deciding)
        .stream().allMatch(process -> !process.isAlive() && process.exitValue() == 0);
  }

  private ProgramExit failureOf(Process process) {
    Launch launch = launches.get(started.indexOf(process));
    String who = launch.isAwaited() ? " in rank " + launch.rank() : "";
    return ExitClassifier.of(
        process.exitValue(),
        environment.job().command().get(0),
        who,
        stderr.tail(ExitClassifier.READ_BYTES));
  }

  /** Whether they have a file of {@code --checkpoint-file} or {@code --checkpoint-folder} open. */
  private boolean isSaving() {
    String name = environment.savedName().orElse(null);
    if (name == null) {
      return false;
    }
    String root = Path.of(name).toAbsolutePath().toString();
    FolderLayout layout = new FolderLayout(root);
    return ProcFiles.writingDescriptors(tree())
        .map(ProcFiles::targetOf)
        .anyMatch(
            file -> file.equals(root) || (file.startsWith(root + "/") && !layout.isLog(file)));
  }

  private static boolean endedInFailure(Process process) {
    return !process.isAlive() && process.exitValue() != 0;
  }
}
