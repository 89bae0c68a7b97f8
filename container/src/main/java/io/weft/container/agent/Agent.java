package io.weft.container.agent;

import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.TaskState;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes what runs in one container match the master's orders, and reports what runs. This class
 * holds what all agents share. A container has a {@link BuiltInAgent}, a {@link ProgramAgent} or,
 * if it can run nothing, an {@link UnusableAgent}.
 *
 * <p>An agent works in steps. A step is one call: a tick, a message, or the news that something
 * which the agent asked for has happened. All steps run on one thread, and all their effects go
 * through the {@link AgentHost} and the interfaces that the subclasses are given. The same steps
 * therefore have the same effects, on a cluster and in the simulation.
 *
 * <p>Orders and reports each hold a whole state. The agent follows only orders with a higher term
 * than any before, reports after every change, and reports again on every new connection. So
 * nothing needs to be repeated after a lost message, or for a new master. The agent never restarts
 * anything unasked: whether, when and where is the master's decision.
 */
public abstract class Agent {
  private static final Logger LOG = LoggerFactory.getLogger(Agent.class);

  /** The parts of a {@link Message.AgentReport} that are about the task. */
  record TaskSnapshot(
      long incarnation, long pid, @Nullable TaskState state, @Nullable Failure failure) {
    /** How a report says that the container has not started a task. */
    static TaskSnapshot ofNoTask(@Nullable Failure why) {
      return new TaskSnapshot(0, 0, null, why);
    }
  }

  final AgentHost host;
  final MasterLink master;

  /** The newest; null before the first. */
  Message.@Nullable Orders orders;

  Agent(AgentHost host) {
    this.host = host;
    this.master = new MasterLink(host, this);
  }

  /** To be called at once, and then several times a second. */
  public void onTick() {
    master.onTick();
  }

  /** Tells the master, if there is one, all that it needs to know of this container. */
  public final void report() {
    AgentHost.Identity self = host.identity();
    TaskSnapshot task = snapshot();
    master.send(
        new Message.AgentReport(
            self.container(),
            self.task(),
            self.pid(),
            host.gpus(),
            task.incarnation(),
            task.pid(),
            task.state(),
            task.failure()));
  }

  /** The container's processes have been measured. */
  public final void onMeasured(Message.Usage usage) {
    master.send(usage);
  }

  abstract TaskSnapshot snapshot();

  /** Acts on orders that have just become the newest. */
  void follow(Message.Orders newest) {}

  /** Asks the task for its stacks. Returns false if there is no process to ask. */
  boolean dumpThreads(Consumer<String> onDump) throws IOException {
    return false;
  }

  void onTokens(Message.Tokens tokens) {
    LOG.info("The master sent new delegation tokens.");
    host.adopt(tokens);
  }

  final void onMasterMessage(Message message) {
    if (message instanceof Message.Orders newer
        && (orders == null || newer.term() > orders.term())) {
      logIfChanged(newer);
      orders = newer;
      follow(newer);
    } else if (message instanceof Message.Inspect request) {
      inspect(request);
    } else if (message instanceof Message.Tokens tokens) {
      onTokens(tokens);
    }
  }

  /** Every checkpoint brings several orders of one kind, which would drown the rest. */
  private void logIfChanged(Message.Orders newer) {
    if (orders == null
        || orders.incarnation() != newer.incarnation()
        || orders.assignment().getClass() != newer.assignment().getClass()) {
      LOG.info(
          "Orders of term {}: {}, for {}.",
          newer.term(),
          newer.assignment().getClass().getSimpleName(),
          newer.incarnation() == 0 ? "no process" : "incarnation " + newer.incarnation());
    }
  }

  private void inspect(Message.Inspect request) {
    Consumer<String> answer = text -> master.send(new Message.Answer(request.id(), true, text));
    Consumer<String> refuse = why -> master.send(new Message.Answer(request.id(), false, why));
    try {
      if (request.subject() == Message.Inspect.Subject.LOGS) {
        answer.accept(host.logs(request.bytes()));
      } else if (dumpThreads(answer)) {
        LOG.info("The master asked for a thread dump.");
      } else {
        refuse.accept(host.identity().task() + " has no running process.");
      }
    } catch (IOException e) {
      refuse.accept(e.toString());
    }
  }
}
