package io.weft.container;

import io.weft.container.host.ContainerEnvironment;
import io.weft.container.host.LogFile;
import io.weft.container.host.MemoryMonitor;
import io.weft.container.host.Supervisor;
import io.weft.container.program.ProgramSupervisor;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.job.ContainerShape;
import io.weft.core.job.JobSpec;
import io.weft.core.job.MasterAddress;
import io.weft.core.net.Address;
import io.weft.core.net.JobSecret;
import io.weft.core.net.TokenFile;
import io.weft.core.net.Transport;
import io.weft.core.settings.Settings;
import io.weft.core.training.TrainingMethod;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A container's first process. After start-up everything runs on its transport's thread. */
// A future's callback only hands over to the agent's thread, where failures are caught.
@SuppressWarnings("FutureReturnValueIgnored")
public final class Agent implements MasterLink.Listener, Supervisor.Uplink {
  private static final Logger LOG = LoggerFactory.getLogger(Agent.class);
  private static final Duration TICK = Duration.ofMillis(100);

  private final CompletableFuture<Integer> exit = new CompletableFuture<>();
  private final JobSecret secret = JobSecret.ofThisContainer();
  private final String task;
  private final Transport transport;
  private final MasterLink master;
  private final Devices devices;
  private final Supervisor supervisor;
  private long term;

  /** The arguments are the task's name, and the master's attempt, host and port. */
  public static void main(String[] args) throws IOException {
    MasterAddress first =
        new MasterAddress(
            Integer.parseInt(args[1]), new Address(args[2], Integer.parseInt(args[3])));
    Agent agent = new Agent(args[0], JobSpec.ofThisContainer(), first);
    // Netty and Hadoop have shutdown work of their own, none of which is worth waiting for.
    Runtime.getRuntime().halt(agent.run());
  }

  private Agent(String task, JobSpec job, MasterAddress first) throws IOException {
    this.task = task;
    Settings settings = job.settings();
    transport = new Transport("agent", secret, this::onCrash);
    master = new MasterLink(transport, settings, new MasterFinder(job, transport), first, this);
    devices = Devices.take(ContainerShape.of(Role.of(task), settings).gpus(), settings);
    supervisor =
        job.jobType().work() == TrainingMethod.PROGRAM
            ? new ProgramSupervisor(task, job, devices.uuids(), transport, this)
            : new TaskSupervisor(
                new TaskCommand(task, job, String.join(",", devices.uuids())), transport, this);
  }

  private int run() {
    Thread.setDefaultUncaughtExceptionHandler((thread, cause) -> onCrash(cause));
    transport.execute(master::onTick);
    transport.every(TICK, master::onTick);
    transport.every(TICK, supervisor::onTick);
    devices.watch(() -> transport.execute(this::report));
    MemoryMonitor.watch(bytes -> transport.execute(() -> send(new Message.Usage(bytes))));
    return exit.join();
  }

  @Override
  public void report() {
    Supervisor.TaskSnapshot snapshot = supervisor.snapshot();
    send(
        new Message.AgentReport(
            ContainerEnvironment.container(),
            task,
            ProcessHandle.current().pid(),
            devices.statuses(),
            snapshot.incarnation(),
            snapshot.pid(),
            snapshot.state(),
            devices.failure() == null ? snapshot.failure() : devices.failure()));
  }

  @Override
  public boolean send(Message message) {
    return master.send(message);
  }

  @Override
  public void onConnected() {
    report();
  }

  @Override
  public void onMessage(Message message) {
    if (message instanceof Message.Orders orders && orders.term() > term) {
      term = orders.term();
      supervisor.onOrders(orders);
    } else if (message instanceof Message.Inspect request) {
      inspect(request);
    } else if (message instanceof Message.Tokens tokens) {
      adopt(tokens);
    }
  }

  @Override
  public void onAbandoned(String reason) {
    LOG.info("Exiting: {}.", reason);
    exit.complete(0);
  }

  /** For this process, for those that start from now on, and for the one that runs. */
  private void adopt(Message.Tokens tokens) {
    Credentials fresh = secret.unseal(tokens.sealed());
    try {
      TokenFile.update(fresh);
      UserGroupInformation.getCurrentUser().addCredentials(fresh);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    supervisor.onTokens(tokens);
  }

  private void inspect(Message.Inspect request) {
    if (request.subject() == Message.Inspect.Subject.LOGS) {
      send(
          new Message.Answer(
              request.id(),
              true,
              "== stdout ==\n%s== stderr ==\n%s"
                  .formatted(
                      LogFile.stdout().tail(request.bytes()),
                      LogFile.stderr().tail(request.bytes()))));
      return;
    }
    try {
      supervisor
          .dumpThreads()
          .ifPresentOrElse(
              dump ->
                  dump.thenAcceptAsync(
                      text -> send(new Message.Answer(request.id(), true, text)), transport),
              () ->
                  send(new Message.Answer(request.id(), false, task + " has no running process.")));
    } catch (IOException e) {
      send(new Message.Answer(request.id(), false, e.toString()));
    }
  }

  private void onCrash(Throwable cause) {
    LOG.error("The agent failed.", cause);
    exit.complete(1);
  }
}
