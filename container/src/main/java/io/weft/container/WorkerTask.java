package io.weft.container;

import io.weft.checkpoint.CheckpointStore;
import io.weft.core.control.Message;
import io.weft.core.control.TaskState;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobSpec;
import io.weft.core.net.Transport;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.data.Dataset;
import io.weft.data.InputPlan;
import io.weft.data.ParsedCache;
import io.weft.engine.HadoopDisk;
import io.weft.engine.PlannedInput;
import io.weft.engine.Worker;
import io.weft.engine.Workshop;
import io.weft.engine.export.ModelExport;
import io.weft.models.Model;
import io.weft.ps.Discipline;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;

/**
 * Wires a {@link Worker} to sockets and to HDFS. It computes on the thread that serves its links to
 * the servers, so a batch crosses no threads; pulses go out from the control thread meanwhile.
 */
final class WorkerTask {
  private static final Duration TICK = Duration.ofMillis(50);
  private static final double CACHE_SHARE_OF_HEAP = 0.4;
  private static final double EXPORT_SHARE_OF_HEAP = 0.15;

  private WorkerTask() {}

  static void start(JobSpec job, AgentLink agent) throws IOException {
    Settings settings = job.settings();
    Configuration conf = JobFiles.hadoopSettingsOfThisContainer();
    Model model =
        Model.load(
            settings.get(Options.MODEL),
            settings.pairs(Options.PARAM),
            WorkerTask.class.getClassLoader());
    Path scratch = Path.of(System.getProperty("java.io.tmpdir"));
    Runnable beat = agent.vitals()::beat;
    ParsedCache cache = new ParsedCache(heap(CACHE_SHARE_OF_HEAP), scratch);
    PlannedInput input =
        new PlannedInput(
            new Dataset(plan(JobFiles.INPUT_PLAN), conf, model.trainer().target(), cache, beat),
            new Dataset(
                plan(JobFiles.VALIDATION_PLAN), conf, model.trainer().target(), cache, beat),
            settings.get(Options.SEED));
    ModelExport export =
        new ModelExport(
            settings,
            model,
            new HadoopDisk(new CheckpointStore(conf)),
            heap(EXPORT_SHARE_OF_HEAP),
            scratch,
            beat);

    Transport thread = agent.newTransport("worker");
    Worker worker =
        new Worker(
            new Workshop(model, Discipline.of(settings), input, thread, agent.vitals()),
            export::write,
            agent::report);
    thread.every(TICK, worker::onTick);
    agent.control().every(agent.pulseEvery(), () -> agent.pulse(null));

    // Orders that were overtaken while the worker was busy are skipped.
    AtomicReference<Message.Orders> newest = new AtomicReference<>();
    agent.begin(
        new TaskState.Worker(0, List.of(), null),
        orders -> {
          newest.set(orders);
          thread.execute(
              () -> {
                if (orders.equals(newest.get())) {
                  worker.onOrders(orders.term(), orders.duty());
                }
              });
        });
  }

  private static InputPlan plan(String name) throws IOException {
    try (InputStream in = Files.newInputStream(Path.of(JobFiles.localized(name)))) {
      return InputPlan.read(in);
    }
  }

  private static long heap(double share) {
    return (long) (Runtime.getRuntime().maxMemory() * share);
  }
}
