package io.weft.container.agent;

import io.weft.core.control.Failure;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The agent of a container that can run no task, for want of GPUs or a port. It only says so. */
public final class UnusableAgent extends Agent {
  private static final Logger LOG = LoggerFactory.getLogger(UnusableAgent.class);

  private final Failure why;

  public UnusableAgent(AgentHost host, Failure why) {
    super(host);
    this.why = why;
    LOG.error("This container can run no task. It {}. {}", why.cause(), why.detail());
  }

  @Override
  TaskSnapshot snapshot() {
    return TaskSnapshot.ofNoTask(why);
  }
}
