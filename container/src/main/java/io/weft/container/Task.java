package io.weft.container;

import io.weft.core.control.Role;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobSpec;
import io.weft.core.job.ShippedSettings;
import io.weft.core.net.JobSecret;
import io.weft.engine.Assembly;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;

/** The agent's child: a parameter server or a built-in worker. It runs until it is killed. */
public final class Task {
  private Task() {}

  /** The arguments are the task's name, its incarnation and the agent's port. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Role role = Role.of(args[0]);
    JobSpec job = JobSpec.ofThisContainer();
    AgentLink agent = new AgentLink(role, Long.parseLong(args[1]), JobSecret.ofThisContainer());
    Thread.setDefaultUncaughtExceptionHandler((thread, cause) -> agent.die(cause));
    agent.connect(Integer.parseInt(args[2]));
    Assembly assembly =
        new Assembly(
            job.settings(),
            job.recipe(),
            ShippedSettings.ofThisContainer(),
            Path.of(JobFiles.FOLDER),
            Path.of(System.getProperty("java.io.tmpdir")),
            agent.vitals());
    switch (role) {
      case SERVER -> ServerTask.start(assembly, agent);
      case WORKER -> WorkerTask.start(assembly, agent);
    }
    new CountDownLatch(1).await();
  }
}
