package io.weft.container;

import io.weft.checkpoint.CheckpointStore;
import io.weft.core.control.TaskState;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobSpec;
import io.weft.core.net.Transport;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.engine.HadoopDisk;
import io.weft.models.Model;
import io.weft.ps.Background;
import io.weft.ps.ParameterServer;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Executors;

/**
 * Wires a {@link ParameterServer} to sockets and to HDFS. Orders, requests and pulses share one
 * thread, so a server that is stuck falls silent.
 */
final class ServerTask {
  private static final Duration TICK = Duration.ofMillis(100);

  private final ParameterServer server;
  private final int port;

  private ServerTask(JobSpec job, AgentLink agent) throws IOException {
    Settings settings = job.settings();
    Transport thread = agent.control();
    Model model =
        Model.load(
            settings.get(Options.MODEL),
            settings.pairs(Options.PARAM),
            ServerTask.class.getClassLoader());
    HadoopDisk disk = new HadoopDisk(new CheckpointStore(JobFiles.hadoopSettingsOfThisContainer()));
    Background background =
        new Background(disk, Executors.newSingleThreadExecutor(), thread, agent.vitals());
    server =
        new ParameterServer(
            model.tables(),
            settings,
            background,
            (generation, stage, cut) ->
                agent.report(new TaskState.Server(port(), generation, stage, cut)));
    port = thread.listen(TaskCommand.variable("NM_HOST"), server).port();
  }

  static void start(JobSpec job, AgentLink agent) throws IOException {
    ServerTask task = new ServerTask(job, agent);
    ParameterServer server = task.server;
    agent.control().every(TICK, server::onTick);
    // Often, because the job's progress and its stalls are measured from these.
    Duration period = agent.pulseEvery().dividedBy(4);
    agent.control().every(period, () -> agent.pulse(server.progress()));
    agent.begin(
        new TaskState.Server(task.port, 0, new TaskState.Stage.Empty(), null),
        orders -> server.onOrders(orders.duty()));
  }

  private int port() {
    return port;
  }
}
