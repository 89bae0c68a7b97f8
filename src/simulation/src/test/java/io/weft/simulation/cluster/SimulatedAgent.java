package io.weft.simulation.cluster;

import io.weft.container.agent.Agent;
import io.weft.container.agent.AgentHost;
import io.weft.container.agent.BuiltInAgent;
import io.weft.container.agent.MasterLink;
import io.weft.container.agent.UnusableAgent;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.job.MasterAddress;
import io.weft.core.net.Address;
import io.weft.core.settings.Settings;
import io.weft.core.status.GpuStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/** A container's first process: the real {@link Agent}, wired as {@code AgentMain} wires it. */
public final class SimulatedAgent extends SimulatedProcess implements AgentHost {
  /** How long an agent waits for a process to write its stacks. */
  public static final long DUMP_TIME = 700;

  static final int SIGKILL = 137;

  public final YarnContainer container;
  public final String task;
  public final SimulatedThread thread = newThread();
  public final SimulatedThread background = newThread();

  /** Where a test can plant a defect: the agent lives on when it has decided to end. */
  public boolean ignoresExit;

  private final Identity identity;
  private int masterAttempt;
  private SimulatedTask process;
  private Failure whyDisabled;
  private int exitCode = SIGKILL;

  SimulatedAgent(
      YarnApplication application, YarnContainer container, String task, MasterAddress first) {
    super(application, container.node, container.id);
    this.container = container;
    this.task = task;
    identity = new Identity(container.id, task, 0, first);
    masterAttempt = first.attempt();
    thread.after(
        cluster.startDelay(),
        () -> {
          Agent agent =
              isDisabled()
                  ? new UnusableAgent(this, whyDisabled)
                  : cluster.config.job.newAgent(this);
          agent.onTick();
          thread.every(cluster.config.tick, agent::onTick);
        });
  }

  /** The agent of a built-in task, whose processes {@code tasks} makes from their incarnation. */
  public Agent newBuiltInAgent(LongFunction<SimulatedTask> tasks) {
    return new BuiltInAgent(this, (incarnation, agent) -> new Jvm(tasks.apply(incarnation), agent));
  }

  /** Makes a new process this container's own. {@code onExit} is run on the agent's thread. */
  public void onStarted(SimulatedTask child, Consumer<Failure> onExit) {
    process = child;
    child.onExit = onExit;
    cluster.onTaskStart.accept(child);
  }

  /** The newest process, alive or not; null before the first. */
  public SimulatedTask process() {
    return process;
  }

  /** The newest master that it has found. */
  public int masterAttempt() {
    return masterAttempt;
  }

  int exitCode() {
    return exitCode;
  }

  /** Says, before the agent starts, why it can run no process, as when it cannot get its GPUs. */
  public void disable(Failure why) {
    whyDisabled = why;
    cluster.faultLog.onHarmed(task);
  }

  public boolean isDisabled() {
    return whyDisabled != null;
  }

  public void exit(int code) {
    exitCode = code;
    kill();
  }

  @Override
  public void exit() {
    if (!ignoresExit) {
      exit(0);
    }
  }

  @Override
  public Identity identity() {
    return identity;
  }

  @Override
  public Settings settings() {
    return application.settings;
  }

  @Override
  public long now() {
    return cluster.now();
  }

  @Override
  public Connection dial(Address address, MasterLink listener) {
    return new MasterConnection(address, listener);
  }

  @Override
  public void findMaster(Duration pause, MasterLink listener) {
    thread.after(
        pause.toMillis(),
        () -> {
          MasterAddress found = cluster.hdfs.announced();
          if (found == null || application.summary() != null) {
            listener.onJobGone();
          } else {
            masterAttempt = Math.max(masterAttempt, found.attempt());
            listener.onSearched(Optional.of(found));
          }
        });
  }

  @Override
  public List<GpuStatus> gpus() {
    return List.of();
  }

  @Override
  public String logs(int bytes) {
    throw new AssertionError("No simulated master asks for logs.");
  }

  @Override
  public void adopt(Message.Tokens tokens) {
    throw new AssertionError("No simulated master sends tokens.");
  }

  @Override
  void onDeath() {
    if (process != null) {
      process.kill();
    }
  }

  private final class MasterConnection implements Connection, SimulatedSocket.Receiver {
    private final MasterLink listener;
    private final SimulatedSocket socket;

    MasterConnection(Address address, MasterLink listener) {
      this.listener = listener;
      socket = SimulatedSocket.dial(thread, address, this);
    }

    @Override
    public void send(Message message) {
      socket.send(message);
    }

    @Override
    public void close() {
      socket.close();
    }

    @Override
    public void onOpen(SimulatedSocket opened) {
      listener.onOpen(this);
    }

    @Override
    public void onPayload(SimulatedSocket from, Object message) {
      listener.onMessage(this, (Message) message);
    }

    @Override
    public void onClose(SimulatedSocket closed) {
      listener.onClose(this);
    }
  }

  private final class Jvm implements BuiltInAgent.TaskProcess {
    private final SimulatedTask child;

    Jvm(SimulatedTask child, BuiltInAgent agent) {
      this.child = child;
      Consumer<Message> link = orders -> child.deliver((Message.Orders) orders);
      child.onMessage = message -> agent.onTaskMessage(message, link);
      onStarted(child, why -> agent.onExit(this, why));
    }

    @Override
    public long incarnation() {
      return child.incarnation;
    }

    @Override
    public long pid() {
      return 0;
    }

    @Override
    public void kill() {
      cluster.invariants.forEach(invariant -> invariant.onKillOrdered(child));
      child.killSlowly(cluster.killDelay());
    }

    @Override
    public boolean dumpThreads(Consumer<String> onDump) {
      if (child.isAlive()) {
        String threads = child.canRun() ? "The stacks of " + task : task + " is stopped.";
        thread.after(DUMP_TIME, () -> onDump.accept(threads));
      }
      return child.isAlive();
    }

    @Override
    public void killDescendants() {}
  }
}
