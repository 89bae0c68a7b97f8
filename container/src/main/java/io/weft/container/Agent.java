package io.weft.container;

import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.job.JobSpec;
import io.weft.core.job.MasterAddress;
import io.weft.core.net.Address;
import io.weft.core.net.JobSecret;
import io.weft.core.net.Transport;
import io.weft.core.settings.Settings;
import io.weft.gpu.GpuException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A container's first process. After start-up everything runs on its transport's thread. */
public final class Agent implements MasterLink.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(Agent.class);
  private static final Duration TICK = Duration.ofMillis(100);

  private final CompletableFuture<Integer> exit = new CompletableFuture<>();
  private final Transport transport;
  private final MasterLink master;
  private final Supervisor supervisor;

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
    Settings settings = job.settings();
    transport = new Transport("agent", JobSecret.ofThisContainer(), this::onCrash);
    master = new MasterLink(transport, settings, new MasterFinder(job, transport), first, this);
    supervisor = new Supervisor(new TaskCommand(task, job), transport, master::send);
  }

  private int run() throws IOException {
    try {
      supervisor.prepare();
    } catch (GpuException e) {
      supervisor.disable(
          new Failure(Failure.Kind.NODE, "could not get its GPUs", String.valueOf(e.getMessage())));
    }
    transport.execute(master::onTick);
    transport.every(TICK, master::onTick);
    return exit.join();
  }

  @Override
  public void onConnected() {
    supervisor.report();
  }

  @Override
  public void onMessage(Message message) {
    if (message instanceof Message.Orders orders) {
      supervisor.onOrders(orders);
    } else if (message instanceof Message.Inspect inspect) {
      supervisor.inspect(inspect);
    }
  }

  @Override
  public void onAbandoned(String reason) {
    LOG.info("Exiting: {}.", reason);
    exit.complete(0);
  }

  private void onCrash(Throwable cause) {
    LOG.error("The agent failed.", cause);
    exit.complete(1);
  }
}
