package io.weft.container.agent;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.TaskState;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The agent of one of Weft's own servers or workers. It keeps at most one process, the incarnation
 * that the orders name, passes orders and tokens down to it, and passes its state and heartbeats
 * up. The next process starts only once the last has ended, and no incarnation starts twice.
 *
 * <pre>
 * NotStarted, Ended   -> Starting   the orders name a higher incarnation
 * Starting            -> Connected  the process has sent its first report
 * Starting, Connected -> Ended      it exited, or was killed: because the orders name another
 *                                   incarnation, or because it had reported its own failure
 * </pre>
 */
public final class BuiltInAgent extends Agent {
  private static final Logger LOG = LoggerFactory.getLogger(BuiltInAgent.class);

  /** Starts processes. The agent hears of each in {@link #onTaskMessage} and {@link #onExit}. */
  public interface ProcessStarter {
    TaskProcess start(long incarnation, BuiltInAgent agent);
  }

  /** One incarnation of the task. */
  public interface TaskProcess {
    long incarnation();

    long pid();

    /** Returns at once. */
    void kill();

    /** Returns false if the process has gone. */
    boolean dumpThreads(Consumer<String> onDump) throws IOException;

    /** Ends whatever the process has left running, and waits a moment for that. */
    void killDescendants();
  }

  private sealed interface State {}

  private sealed interface Alive extends State {
    TaskProcess process();
  }

  private record NotStarted() implements State {}

  private record Starting(TaskProcess process) implements Alive {}

  private record Connected(TaskProcess process, Consumer<Message> link, TaskState reported)
      implements Alive {}

  private record Ended(TaskSnapshot last) implements State {}

  private final ProcessStarter launcher;
  private State state = new NotStarted();
  private Message.@Nullable Tokens tokens;

  /** What the newest process has said of its own failure, which tells more than its exit code. */
  private @Nullable Failure reportedFailure;

  public BuiltInAgent(AgentHost host, ProcessStarter launcher) {
    super(host);
    this.launcher = launcher;
  }

  /** A process has sent a message, and can be answered on {@code link}. */
  public void onTaskMessage(Message message, Consumer<Message> link) {
    if (!(state instanceof Alive alive)) {
      return;
    }
    TaskProcess process = alive.process();
    if (message instanceof Message.TaskHeartbeat heartbeat
        && heartbeat.incarnation() == process.incarnation()) {
      master.send(heartbeat);
    } else if (message instanceof Message.FailureReport failed
        && failed.incarnation() == process.incarnation()) {
      LOG.warn("Killing process {}: it reports that it has failed.", process.pid());
      reportedFailure = failed.failure();
      process.kill();
    } else if (message instanceof Message.TaskReport task
        && task.incarnation() == process.incarnation()) {
      state = new Connected(process, link, task.state());
      report();
      if (alive instanceof Starting) {
        LOG.info("Process {} is ready for orders.", process.pid());
        if (tokens != null) {
          link.accept(tokens);
        }
        follow(requireNonNull(orders));
      }
    }
  }

  /** The process has ended, and its exit code and output suggest this cause. */
  public void onExit(TaskProcess process, Failure apparent) {
    Failure failure = requireNonNullElse(reportedFailure, apparent);
    LOG.info("Process {} of {} {}.", process.pid(), host.identity().task(), failure.cause());
    state =
        new Ended(
            new TaskSnapshot(process.incarnation(), process.pid(), snapshot().state(), failure));
    reportedFailure = null;
    report();
    // First, because what is left may hold memory or devices that the next process needs.
    process.killDescendants();
    follow(requireNonNull(orders));
  }

  @Override
  TaskSnapshot snapshot() {
    if (state instanceof Alive alive) {
      TaskState reported = alive instanceof Connected connected ? connected.reported() : null;
      return new TaskSnapshot(alive.process().incarnation(), alive.process().pid(), reported, null);
    }
    return state instanceof Ended ended ? ended.last() : TaskSnapshot.ofNoTask(null);
  }

  @Override
  void follow(Message.Orders newest) {
    if (state instanceof Alive alive) {
      if (alive.process().incarnation() != newest.incarnation()) {
        LOG.info("Killing process {}: the master has given it up.", alive.process().pid());
        alive.process().kill();
      } else if (alive instanceof Connected connected) {
        connected.link().accept(newest);
      }
    } else if (newest.incarnation() > snapshot().incarnation()) {
      TaskProcess process = launcher.start(newest.incarnation(), this);
      LOG.info("Started {} as process {}.", host.identity().task(), process.pid());
      state = new Starting(process);
      report();
    }
  }

  /** A process reads the container's token file only as it starts, so it is sent them too. */
  @Override
  void onTokens(Message.Tokens fresh) {
    super.onTokens(fresh);
    tokens = fresh;
    if (state instanceof Connected connected) {
      connected.link().accept(fresh);
    }
  }

  /** A JVM that is still starting would die of the signal. */
  @Override
  boolean dumpThreads(Consumer<String> onDump) throws IOException {
    return state instanceof Connected connected && connected.process().dumpThreads(onDump);
  }
}
