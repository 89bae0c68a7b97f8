package io.weft.simulation.cluster;

import io.weft.am.coordinator.Coordinator;
import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Clock;
import io.weft.am.coordinator.common.Event;
import io.weft.am.coordinator.common.JobOutcome;
import io.weft.am.coordinator.common.RecoveredState;
import io.weft.core.control.Message;
import io.weft.core.job.MasterAddress;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import java.io.IOException;
import java.util.Map;

/** One attempt of the master: the real coordinator, wired as {@code ApplicationMaster} wires it. */
public final class SimulatedMaster extends SimulatedProcess implements Clock {
  /**
   * As in {@code AwakeClock}: a longer gap between two ticks was a freeze, and is nobody's silence.
   */
  private static final long LONGEST_COUNTED_GAP = 1000;

  private static final long EPOCH = 1_700_000_000_000L;

  public final int attempt;
  final SimulatedThread thread = newThread();
  public final SimulatedResourceManagerLink yarn = new SimulatedResourceManagerLink(this);
  public final SimulatedMasterStorage storage = new SimulatedMasterStorage(this);
  private final SimulatedControlServer controlServer = new SimulatedControlServer(this);
  private final SimulatedThread main = newThread();
  private MasterAddress address;
  private Coordinator coordinator;
  private JobOutcome outcome;
  private long awakeAtTick;
  private long lastTick;

  SimulatedMaster(YarnApplication application, Node node, int attempt) {
    super(application, node, "master-" + attempt);
    this.attempt = attempt;
    lastTick = cluster.now();
    main.after(cluster.startDelay(), this::register);
  }

  String applicationId() {
    return "application-" + application.number;
  }

  public MasterAddress address() {
    return address;
  }

  /** Null during start-up. */
  public Coordinator coordinator() {
    return coordinator;
  }

  /** Null until the coordinator has ended the job. */
  public JobOutcome outcome() {
    return outcome;
  }

  public boolean isCurrent() {
    return application.master() == this;
  }

  @Override
  public long awake() {
    return awakeAtTick + Math.min(cluster.now() - lastTick, LONGEST_COUNTED_GAP);
  }

  @Override
  public long wall() {
    return EPOCH + cluster.now();
  }

  public void post(Event event) {
    thread.execute(() -> handle(event));
  }

  void handle(Event event) {
    if (!(event instanceof Event.Tick
        || event instanceof Event.HeartbeatReceived
        || event instanceof Event.AgentHeard)) {
      log(event);
    }
    cluster.invariants.forEach(invariant -> invariant.onEvent(this, event));
    for (Action action :
        cluster.rewriteActions.apply(coordinator.handle(cluster.rewriteEvent.apply(event)))) {
      log(action instanceof Action.Save ? "Save" : action);
      cluster.invariants.forEach(invariant -> invariant.onAction(this, action));
      cluster.onAction.accept(action);
      perform(action);
    }
  }

  private void perform(Action action) {
    if (action instanceof Action.Request request) {
      yarn.request(request.role(), request.count());
    } else if (action instanceof Action.Launch launch) {
      yarn.launch(launch.container(), launch.task());
    } else if (action instanceof Action.Release release) {
      controlServer.send(release.container(), new Message.Dismissal());
      yarn.release(release.container());
    } else if (action instanceof Action.Blacklist blacklist) {
      yarn.blacklist(blacklist);
    } else if (action instanceof Action.Send send) {
      controlServer.send(send.container(), send.orders());
    } else if (action instanceof Action.Dump dump) {
      controlServer.send(dump.container(), Message.Inspect.of("", Message.Inspect.Subject.THREADS));
    } else if (action instanceof Action.Finish finish) {
      outcome = finish.outcome();
      controlServer.dismissAll();
      main.after(cluster.diskDelay(), this::publish);
    } else {
      storage.perform(action);
    }
  }

  private void register() {
    if (!isCurrent()) {
      kill();
    } else if (cluster.reachesYarn(node)) {
      address = new MasterAddress(attempt, cluster.network.listen(thread, controlServer));
      Map<String, String> kept = yarn.register();
      main.after(cluster.diskDelay(), () -> takeOver(kept));
    } else {
      main.after(1000, this::register);
    }
  }

  private void takeOver(Map<String, String> kept) {
    SimulatedHdfs hdfs = cluster.hdfs;
    try {
      hdfs.takeOver(this);
      Summary published = hdfs.publishedBy(application);
      if (published != null) {
        finish(published);
        return;
      }
      RecoveredState recovered = new RecoveredState(hdfs.snapshot(), kept, hdfs.listCheckpoints());
      hdfs.announce(this);
      thread.after(cluster.diskDelay(), () -> start(recovered));
    } catch (IOException e) {
      log(e.getMessage());
      kill();
    }
  }

  private void start(RecoveredState recovered) {
    coordinator =
        new Coordinator(
            applicationId(),
            new JobStatus.MasterStatus(node.name, 0, attempt),
            application.settings,
            cluster.config.job.type(),
            recovered,
            this);
    handle(new Event.Tick());
    yarn.start();
    handle(new Event.Registered(address.address()));
    thread.every(
        cluster.config.tick,
        () -> {
          awakeAtTick = awake();
          lastTick = cluster.now();
          handle(new Event.Tick());
          controlServer.onTick();
        });
  }

  private void publish() {
    try {
      cluster.hdfs.publish(this, outcome);
    } catch (IOException e) {
      log(e.getMessage());
      if (outcome.summary().state() == JobState.SUCCEEDED) {
        kill();
        return;
      }
    }
    finish(outcome.summary());
  }

  private void finish(Summary summary) {
    storage.close(() -> main.after(cluster.diskDelay(), () -> unregister(summary)));
  }

  private void unregister(Summary summary) {
    if (!isCurrent()) {
      kill();
    } else if (cluster.reachesYarn(node)) {
      application.unregister(summary);
      cluster.hdfs.removeStaging();
      kill();
    } else {
      main.after(1000, () -> unregister(summary));
    }
  }
}
