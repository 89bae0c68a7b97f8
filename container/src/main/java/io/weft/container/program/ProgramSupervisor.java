package io.weft.container.program;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.weft.container.host.Supervisor;
import io.weft.core.Json;
import io.weft.core.control.Assignment;
import io.weft.core.control.HeartbeatInterval;
import io.weft.core.control.Message;
import io.weft.core.control.TaskState;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobSpec;
import io.weft.core.job.ShippedSettings;
import io.weft.core.settings.Options;
import io.weft.core.task.Background;
import io.weft.core.task.ProgressMonitor;
import io.weft.data.plan.RankShares;
import io.weft.engine.HadoopDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a user's own program. To the master an incarnation is here only this supervisor's
 * readiness: processes come and go with each {@link Run}, so that a restart of the group counts
 * against nobody.
 */
public final class ProgramSupervisor implements Supervisor {
  private final ProcessEnvironment environment;
  private final Background background;
  private final Uplink master;
  private final Duration pulseEvery;
  private final Stopwatch sincePulse = Stopwatch.createStarted();
  private long incarnation;
  private @Nullable ProgramRun run;

  /** {@code thread} is the agent's. */
  public ProgramSupervisor(
      String task, JobSpec job, List<String> gpus, Executor thread, Uplink master)
      throws IOException {
    this.master = master;
    environment = new ProcessEnvironment(task, job, ProgramHome.create(), gpus);
    pulseEvery = HeartbeatInterval.period(job.settings());
    Configuration conf = ShippedSettings.ofThisContainer();
    ThreadFactoryBuilder threads =
        new ThreadFactoryBuilder().setDaemon(true).setNameFormat("background");
    background =
        new Background(
            new HadoopDisk(conf),
            Executors.newSingleThreadExecutor(threads.build()),
            thread,
            new ProgressMonitor(System::nanoTime));
    if (!job.settings().get(Options.INPUT_PATHS).isEmpty()) {
      InputService.start(
          Json.read(
              Files.readString(Path.of(JobFiles.localized(JobFiles.SHARES))), RankShares.class),
          conf,
          environment.home().socket());
    }
  }

  @Override
  public TaskSnapshot snapshot() {
    return new TaskSnapshot(
        incarnation,
        run == null ? 0 : run.pid(),
        incarnation == 0 ? null : run == null ? new TaskState.NoRun() : run.state(),
        run == null ? null : run.failure());
  }

  @Override
  public void onOrders(Message.Orders orders) {
    Assignment.Program duty =
        orders.assignment() instanceof Assignment.Program program ? program : null;
    if (run != null
        && (orders.incarnation() != incarnation
            || (duty != null && !duty.run().equals(run.run())))) {
      run.discard();
      run = null;
    }
    if (orders.incarnation() > incarnation) {
      incarnation = orders.incarnation();
      master.report();
    }
    if (duty == null) {
      if (run != null) {
        run.halt();
      }
    } else if (run == null) {
      run = new ProgramRun(environment, duty, background, master);
    } else {
      run.follow(duty);
    }
  }

  @Override
  public Optional<CompletableFuture<String>> dumpThreads() throws IOException {
    return run == null ? Optional.empty() : run.dumpThreads();
  }

  @Override
  public void onTick() {
    if (run != null) {
      run.onTick();
    }
    if (sincePulse.elapsed().compareTo(pulseEvery) >= 0) {
      sincePulse.reset().start();
      master.send(background.monitor().heartbeat(incarnation, null));
    }
  }
}
