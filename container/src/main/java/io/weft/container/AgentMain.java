package io.weft.container;

import com.google.common.base.Suppliers;
import io.netty.buffer.ByteBuf;
import io.weft.container.agent.Agent;
import io.weft.container.agent.AgentHost;
import io.weft.container.agent.AgentHost.Connection;
import io.weft.container.agent.BuiltInAgent;
import io.weft.container.agent.MasterLink;
import io.weft.container.agent.UnusableAgent;
import io.weft.container.host.ContainerEnvironment;
import io.weft.container.host.LogFile;
import io.weft.container.host.ProcessReaper;
import io.weft.container.host.ShippedFiles;
import io.weft.container.program.LocalRun;
import io.weft.core.Threads;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.job.ContainerShape;
import io.weft.core.job.JobSpec;
import io.weft.core.job.JobType;
import io.weft.core.job.MasterAddress;
import io.weft.core.job.MasterAddressFile;
import io.weft.core.job.ShippedSettings;
import io.weft.core.jvm.ArchiveMaker;
import io.weft.core.jvm.ProcFiles;
import io.weft.core.net.Address;
import io.weft.core.net.JobSecret;
import io.weft.core.net.Link;
import io.weft.core.net.NoFreePortException;
import io.weft.core.net.TokenFile;
import io.weft.core.net.Transport;
import io.weft.core.settings.Settings;
import io.weft.core.status.GpuStatus;
import io.weft.gpu.GpuException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A container's first process. It takes the GPUs, chooses the {@link Agent} that suits the job, and
 * gives that the real clock, network and files. It decides nothing else.
 *
 * <p>Every step of the agent runs on the transport's thread, {@code agent}. Whatever may block runs
 * on another, and hands its result over. Anything that a thread throws ends the process, and with
 * it the container, except on {@code gpus} and {@code memory-monitor}, where it only ends that
 * periodic work. The log is {@code weft.stderr}, apart from the task's own output.
 */
// A future's callback only hands over to the agent's thread, where failures are caught.
@SuppressWarnings("FutureReturnValueIgnored")
public final class AgentMain implements AgentHost {
  private static final Logger LOG = LoggerFactory.getLogger(AgentMain.class);
  private static final Duration TICK = Duration.ofMillis(100);
  private static final long MEASURE_EVERY_SECONDS = 3;

  private final CompletableFuture<Integer> exitCode = new CompletableFuture<>();
  private final JobSecret secret = JobSecret.ofThisContainer();
  private final JobSpec job = JobSpec.ofThisContainer();
  private final Transport transport = new Transport("agent", secret, this::onCrash);
  private final ContainerGpus gpus = new ContainerGpus();
  private final ScheduledExecutorService finder = Threads.single("master-finder");
  private final Identity identity;

  // A lambda, because a method reference would load Configuration at once. The agent of a built-in
  // task whose master never dies does not load Hadoop's file system at all.
  private final Supplier<Configuration> conf =
      Suppliers.memoize(() -> ShippedSettings.inContainer(job));

  private AgentMain(String task, MasterAddress master) throws IOException {
    long pid = ProcessHandle.current().pid();
    identity = new Identity(ContainerEnvironment.container(), task, pid, master);
    LOG.info(
        "The agent of {} of {} is process {} on {}, in {}.",
        task,
        job.application(),
        pid,
        ContainerEnvironment.name(),
        identity.container());
  }

  /** The arguments are the task's name, and the master's attempt, host and port. */
  public static void main(String[] args) throws IOException {
    Address address = new Address(args[2], Integer.parseInt(args[3]));
    AgentMain main = new AgentMain(args[0], new MasterAddress(Integer.parseInt(args[1]), address));
    ArchiveMaker archive =
        ArchiveMaker.startInContainer(
            ContainerShape.of(Role.of(args[0]), main.settings()).megabytes());
    int code = main.run();
    if (code == 0 && archive.isAtWork()) {
      // The task would otherwise end only with this process.
      ProcessReaper.killTasks();
      archive.close();
    }
    // The master waits for the link to close, and a JVM halts slowly while a thread is in a system
    // call.
    main.transport.close();
    // Netty and Hadoop have shutdown work of their own, none of which is worth waiting for.
    Runtime.getRuntime().halt(code);
  }

  private int run() throws IOException {
    Agent agent = newAgent();
    Thread.setDefaultUncaughtExceptionHandler((thread, cause) -> onCrash(cause));
    transport.execute(agent::onTick);
    transport.every(TICK, agent::onTick);
    gpus.watch(Threads.single("gpus"), () -> transport.execute(agent::report));
    Runnable measure =
        () -> {
          List<ProcessHandle> tree = ProcFiles.thisTree();
          Message.Usage usage =
              new Message.Usage(
                  ProcFiles.residentBytes(tree), tree.stream().anyMatch(ProcFiles::isStopped));
          transport.execute(() -> agent.onMeasured(usage));
        };
    Threads.single("memory-monitor")
        .scheduleWithFixedDelay(
            measure, MEASURE_EVERY_SECONDS, MEASURE_EVERY_SECONDS, TimeUnit.SECONDS);
    return exitCode.join();
  }

  private Agent newAgent() throws IOException {
    String task = identity.task();
    ShippedFiles.putInPlace(job.taskFiles());
    try {
      List<String> uuids =
          gpus.take(ContainerShape.of(Role.of(task), settings()).gpus(), settings());
      return job.jobType() instanceof JobType.Program
          ? LocalRun.newAgent(this, job, uuids, transport)
          : new BuiltInAgent(this, new TaskLauncher(task, job, uuids, transport));
    } catch (GpuException e) {
      return new UnusableAgent(this, ContainerGpus.failureOf(e));
    } catch (NoFreePortException e) {
      return new UnusableAgent(this, Failure.noFreePort(e));
    }
  }

  @Override
  public Identity identity() {
    return identity;
  }

  @Override
  public Settings settings() {
    return job.settings();
  }

  @Override
  public long now() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }

  @Override
  public Connection dial(Address address, MasterLink listener) {
    return new MasterConnection(address, listener);
  }

  /**
   * When a job ends, the container is usually ended during the pause, which spares the NameNode a
   * call from every agent.
   */
  @Override
  public void findMaster(Duration pause, MasterLink listener) {
    finder.schedule(() -> readMasterAddress(listener), pause.toMillis(), TimeUnit.MILLISECONDS);
  }

  private void readMasterAddress(MasterLink listener) {
    try {
      Optional<MasterAddress> newest =
          MasterAddressFile.newestIn(conf.get(), new Path(job.staging()));
      transport.execute(() -> listener.onSearched(newest));
    } catch (FileNotFoundException e) {
      transport.execute(listener::onJobGone);
    } catch (IOException e) {
      LOG.warn("Could not read the master's address: {}", e.toString());
      transport.execute(() -> listener.onSearched(Optional.empty()));
    } catch (RuntimeException | Error e) {
      // The executor would keep it to itself, and the search would never end.
      onCrash(e);
    }
  }

  @Override
  public List<GpuStatus> gpus() {
    return gpus.statuses();
  }

  @Override
  public String logs(int bytes) {
    LogFile own = new LogFile(ContainerEnvironment.logFolder().resolve("weft.stderr"), 0);
    return "== stdout ==\n%s== stderr ==\n%s== agent ==\n%s"
        .formatted(LogFile.stdout().tail(bytes), LogFile.stderr().tail(bytes), own.tail(bytes / 4));
  }

  @Override
  public void adopt(Message.Tokens tokens) {
    Credentials fresh = secret.unseal(tokens.sealed());
    try {
      TokenFile.update(fresh);
      UserGroupInformation.getCurrentUser().addCredentials(fresh);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void exit() {
    exitCode.complete(0);
  }

  private void onCrash(Throwable cause) {
    LOG.error("The agent failed.", cause);
    exitCode.complete(1);
  }

  /** Passes what happens on one link to a master on to the agent's {@link MasterLink}. */
  private final class MasterConnection implements Connection, Link.Listener {
    private final MasterLink listener;
    private final Link link;

    MasterConnection(Address address, MasterLink listener) {
      this.listener = listener;
      link = transport.dial(address, this);
    }

    @Override
    public void send(Message message) {
      message.sendOn(link);
    }

    @Override
    public void close() {
      link.close();
    }

    @Override
    public void onOpen(Link opened) {
      listener.onOpen(this);
    }

    @Override
    public void onFrame(Link from, ByteBuf frame) {
      listener.onMessage(this, Message.read(frame));
    }

    @Override
    public void onClose(Link closed) {
      listener.onClose(this);
    }
  }
}
