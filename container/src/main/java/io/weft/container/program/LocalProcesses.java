package io.weft.container.program;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import io.weft.container.agent.RunProcesses;
import io.weft.container.host.ContainerEnvironment;
import io.weft.container.host.LogFile;
import io.weft.container.host.ProcessReaper;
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
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The real processes of one run, with all that they have started. Once they are started, the
 * background thread too may look at them.
 */
final class LocalProcesses implements RunProcesses, CheckpointFile.Writers {
  private static final Logger LOG = LoggerFactory.getLogger(LocalProcesses.class);
  private static final int QUOTED_BYTES = 16 << 10;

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
  private final Optional<CheckpointFile> checkpointFile;
  private final FirewallCheck firewall;
  private final ProcessReaper reaper;

  LocalProcesses(
      ProcessEnvironment environment,
      RunSpec run,
      ClusterSpec cluster,
      List<Integer> ports,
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
    checkpointFile =
        settings
            .find(Options.CHECKPOINT_FILE)
            .map(
                name ->
                    new CheckpointFile(
                        Path.of(""),
                        name,
                        folder.checkpoints(0),
                        run.step(),
                        Ticker.systemTicker()));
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
    return started.stream().anyMatch(LocalProcesses::endedInFailure);
  }

  @Override
  public Optional<ProgramExit> exit() {
    if ((deciding.isEmpty() ? started : deciding)
        .stream().allMatch(process -> !process.isAlive() && process.exitValue() == 0)) {
      return Optional.of(ProgramExit.DONE);
    }
    String program = environment.job().command().get(0);
    return started.stream()
        .filter(LocalProcesses::endedInFailure)
        .map(process -> ExitClassifier.of(process.exitValue(), program, stderr.tail(QUOTED_BYTES)))
        .min(Comparator.comparing(ProgramExit::kind));
  }

  /** The living, with their descendants. */
  @Override
  public List<ProcessHandle> tree() {
    return started.stream()
        .filter(Process::isAlive)
        .flatMap(process -> Stream.concat(Stream.of(process.toHandle()), process.descendants()))
        .toList();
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
  public Optional<String> latestReport() {
    try {
      return Optional.of(Files.readString(folder.reports().resolve("latest")))
          .filter(text -> !text.isEmpty());
    } catch (IOException none) {
      return Optional.empty();
    }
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
  public void copyCheckpointFile(boolean succeeded) throws IOException {
    checkpointFile.orElseThrow().copyIfChanged(this, succeeded);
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
    stderr.readAnswerTo(List.of("ABRT", "CONT"), tree(), agentThread, onDump);
  }

  @Override
  public void kill() {
    // The reaper finds those that have left the tree, and this those that have dropped their mark.
    tree().forEach(ProcessHandle::destroyForcibly);
    reaper.begin();
  }

  @Override
  public void awaitGone() {
    reaper.close();
  }

  private static boolean endedInFailure(Process process) {
    return !process.isAlive() && process.exitValue() != 0;
  }
}
