package io.weft.container;

import io.weft.core.control.Role;
import io.weft.core.job.JobSpec;
import io.weft.core.net.JobSecret;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;

/** The agent's child: a parameter server or a built-in worker. It runs until it is killed. */
public final class Task {
  private Task() {}

  /** The arguments are the task's name, its incarnation and the agent's port. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Role role = Role.of(args[0]);
    JobSpec job = JobSpec.ofThisContainer();
    AgentLink agent =
        new AgentLink(role, Long.parseLong(args[1]), JobSecret.ofThisContainer(), job.settings());
    Thread.setDefaultUncaughtExceptionHandler((thread, cause) -> agent.die(cause));
    agent.connect(Integer.parseInt(args[2]));
    switch (role) {
      case SERVER -> ServerTask.start(job, agent);
      case WORKER -> WorkerTask.start(job, agent);
    }
    new CountDownLatch(1).await();
  }
}
