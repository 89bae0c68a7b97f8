package io.weft.simulation.job.builtin;

import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.control.TaskState;
import io.weft.core.net.Dialer;
import io.weft.core.settings.Settings;
import io.weft.core.task.Disk;
import io.weft.core.training.Encoding;
import io.weft.core.training.LaneProfile;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.RunningMoments;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import io.weft.engine.Worker;
import io.weft.engine.gradient.GradientStrategy;
import io.weft.engine.input.Input;
import io.weft.engine.model.ModelCard;
import io.weft.engine.model.ModelExport;
import io.weft.engine.worker.LinkMonitor;
import io.weft.engine.worker.WorkerContext;
import io.weft.models.Model;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedSocket;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.job.gradient.CountingTrainer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The real worker and the real export, wired as {@code Assembly} wires them. */
public final class SimulatedWorker extends SimulatedTask implements Input {
  private static final Path SCRATCH = Path.of(System.getProperty("java.io.tmpdir"));
  private static final long EXPORT_MEMORY = 1 << 20;

  /** How many times longer than usual a batch takes. */
  public int slowness = 1;

  private Worker worker;
  private Message.Orders newest;
  private long stallFor;
  private int sendsLeft;
  private Runnable faultAfterSend;
  private int batches;

  public SimulatedWorker(SimulatedAgent agent, long incarnation) {
    super(agent, incarnation);
  }

  /** How many batches it has computed. */
  public int batches() {
    return batches;
  }

  /** Makes its next batch take this much longer. */
  public void stall(long time) {
    stallFor = time;
  }

  /** Runs {@code fault} right after a later frame, which may be the first of several servers'. */
  public void afterSending(int frames, Runnable fault) {
    sendsLeft = frames;
    faultAfterSend = fault;
  }

  @Override
  public void start() {
    Model model =
        new Model(new CountingTrainer(this::onBatch, this::onScoring), CountingTrainer.TABLES);
    Settings settings = application.settings;
    Disk disk = new SimulatedDisk(this);
    Dialer dialer =
        (address, listener) ->
            SimulatedSocket.dial(work, address, SimulatedSocket.Receiver.of(listener));
    LinkMonitor links = new LinkMonitor(dialer, monitor, node.name);
    worker =
        new Worker(
            this,
            encoding ->
                new GradientStrategy(
                    new WorkerContext(settings, model, this, links, monitor),
                    new ModelExport(
                        ModelCard.draft(settings, model, Schema.LIBSVM, encoding),
                        model.tables(),
                        disk,
                        EXPORT_MEMORY,
                        SCRATCH,
                        monitor::markProgress)),
            disk,
            monitor,
            state -> report(work, state));
    work.every(
        cluster.config.tick,
        () -> {
          links.onTick();
          worker.onTick();
        });
    control.every(heartbeatEvery, () -> sendHeartbeat(null));
    report(control, new TaskState.Worker(0, List.of(), null));
  }

  @Override
  public void onOrders(Message.Orders orders) {
    newest = orders;
    work.execute(
        () -> {
          if (orders.equals(newest)) {
            worker.onOrders(orders);
          }
        });
  }

  @Override
  public void onSent() {
    if (--sendsLeft == 0) {
      faultAfterSend.run();
    }
  }

  @Override
  public void hold(List<Integer> lanes) {}

  @Override
  public LaneRowCounts survey(int lane) {
    for (int block = 0; block < cluster.config.blocksPerLane; block++) {
      spend(cluster.config.blockTime);
      monitor.markProgress();
    }
    cluster.onSurvey.run();
    return cluster.config.job.rowCounts(lane);
  }

  @Override
  public void adopt(Encoding encoding) {}

  @Override
  public LaneProfile profile(LaneRowCounts lane) {
    return new LaneProfile(
        lane.lane(),
        lane.trainingRows(),
        0,
        Map.of(),
        RunningMoments.NONE,
        0,
        List.of(),
        List.of());
  }

  @Override
  public void readTraining(LaneRowCounts lane, int epoch, long from, long to, Rows into) {
    cluster.config.job.read(lane.lane(), epoch, from, to, into);
  }

  @Override
  public void readValidation(LaneRowCounts lane, long from, long to, Rows into) {
    cluster.config.job.read(lane.lane(), 0, from, to, into);
  }

  /** A glance during training is of a few rows, and takes no time. */
  private void onScoring() {
    if (newest.assignment() instanceof Assignment.Validate) {
      onBatch();
    }
  }

  private void onBatch() {
    batches++;
    long usual = cluster.config.batchTime * slowness;
    if (stallFor > 0) {
      cluster.faultLog.begin(stallFor, container -> container == agent.container);
    }
    spend(usual + cluster.between(0, usual / 4) + stallFor);
    stallFor = 0;
  }
}
