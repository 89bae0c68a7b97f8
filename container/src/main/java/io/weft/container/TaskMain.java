package io.weft.container;

import com.google.common.base.Suppliers;
import io.weft.core.control.Role;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobSpec;
import io.weft.core.job.ShippedSettings;
import io.weft.core.jvm.Preloading;
import io.weft.core.net.JobSecret;
import io.weft.core.settings.Options;
import io.weft.engine.TaskFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The agent's child: a parameter server or a built-in worker. It runs until it is killed. */
public final class TaskMain {
  private static final Logger LOG = LoggerFactory.getLogger(TaskMain.class);

  private TaskMain() {}

  /** The arguments are the task's name, its incarnation and the agent's port. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Role role = Role.of(args[0]);
    JobSpec job = JobSpec.ofThisContainer();
    Supplier<Configuration> conf = Suppliers.memoize(() -> ShippedSettings.inContainer(job));
    if (role == Role.WORKER) {
      Preloading.fileSystem(conf, () -> job.settings().get(Options.INPUT_PATHS).get(0));
    }
    if (role == Role.SERVER && !job.streamedFiles().isEmpty()) {
      Preloading.fileSystem(conf, () -> job.streamedFiles().values().iterator().next());
    }
    LOG.info("This is {} of {}, in incarnation {}.", args[0], job.application(), args[1]);
    AgentLink agent = new AgentLink(role, Long.parseLong(args[1]), JobSecret.ofThisContainer());
    Thread.setDefaultUncaughtExceptionHandler((thread, cause) -> agent.die(cause));
    agent.connect(Integer.parseInt(args[2]));
    TaskFactory factory =
        new TaskFactory(
            job.settings(),
            job.jobType(),
            conf,
            Path.of(JobFiles.FOLDER),
            job.streamedFiles(),
            Path.of(System.getProperty("java.io.tmpdir")),
            agent.monitor());
    // For the checkpoints, and for the first worker's export of the model.
    Runnable preload = () -> Preloading.fileSystem(conf, job::staging);
    switch (role) {
      case SERVER -> ServerTask.start(factory, agent, preload);
      case WORKER ->
          WorkerTask.start(
              factory, agent, args[0].equals(Role.WORKER.taskName(0)) ? preload : () -> {});
    }
    new CountDownLatch(1).await();
  }
}
