package io.weft.simulation;

import io.weft.am.coordinator.Action;
import io.weft.am.coordinator.Clock;
import io.weft.am.coordinator.Coordinator;
import io.weft.am.coordinator.Event;
import io.weft.am.coordinator.JobOutcome;
import io.weft.am.coordinator.RecoveredState;
import io.weft.api.Target;
import io.weft.core.control.Message;
import io.weft.core.job.JobType;
import io.weft.core.job.MasterAddress;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import io.weft.core.training.TrainingMethod;
import java.io.IOException;
import java.util.Map;

/** One attempt of the master: the real coordinator, wired as {@code ApplicationMaster} wires it. */
final class Master extends Program implements Clock {
  private static final long LONGEST_STRIDE = 1000;
  private static final long EPOCH = 1_700_000_000_000L;

  final int attempt;
  final Strand thread = newStrand();
  final ResourceLink resources = new ResourceLink(this);
  final Storage storage = new Storage(this);
  private final Switchboard switchboard = new Switchboard(this);
  private final Strand main = newStrand();
  private MasterAddress address;
  private Coordinator coordinator;
  private JobOutcome outcome;
  private long awakeAtTick;
  private long lastTick;

  Master(Application application, Node node, int attempt) {
    super(application, node, "master-" + attempt);
    this.attempt = attempt;
    lastTick = world.now();
    main.after(world.startDelay(), this::register);
  }

  String applicationId() {
    return "application-" + application.number;
  }

  MasterAddress address() {
    return address;
  }

  /** Null during start-up. */
  Coordinator coordinator() {
    return coordinator;
  }

  /** Null until the coordinator has ended the job. */
  JobOutcome outcome() {
    return outcome;
  }

  boolean isCurrent() {
    return application.master() == this;
  }

  @Override
  public long awake() {
    return awakeAtTick + Math.min(world.now() - lastTick, LONGEST_STRIDE);
  }

  @Override
  public long wall() {
    return EPOCH + world.now();
  }

  void post(Event event) {
    thread.execute(() -> handle(event));
  }

  void handle(Event event) {
    if (!(event instanceof Event.Tick
        || event instanceof Event.Pulsed
        || event instanceof Event.Heard)) {
      log(event);
    }
    for (Action action : coordinator.handle(event)) {
      log(action instanceof Action.Save ? "Save" : action);
      world.invariants.forEach(invariant -> invariant.onAction(this, action));
      world.onAction.accept(action);
      perform(action);
    }
  }

  private void perform(Action action) {
    if (action instanceof Action.Request request) {
      resources.request(request.role(), request.count());
    } else if (action instanceof Action.Launch launch) {
      resources.launch(launch.container(), launch.task());
    } else if (action instanceof Action.Release release) {
      switchboard.send(release.container(), new Message.Dismissal());
      resources.release(release.container());
    } else if (action instanceof Action.Blacklist blacklist) {
      resources.blacklist(blacklist);
    } else if (action instanceof Action.Send send) {
      switchboard.send(send.container(), send.orders());
    } else if (action instanceof Action.Dump dump) {
      switchboard.send(dump.container(), Message.Inspect.of("", Message.Inspect.Subject.THREADS));
    } else if (action instanceof Action.Finish finish) {
      outcome = finish.outcome();
      switchboard.dismissAll();
      main.after(world.diskDelay(), this::publish);
    } else {
      storage.perform(action);
    }
  }

  private void register() {
    if (!isCurrent()) {
      kill();
    } else if (world.reachesYarn(node)) {
      address = new MasterAddress(attempt, world.network.listen(thread, switchboard));
      Map<String, String> kept = resources.register();
      main.after(world.diskDelay(), () -> takeOver(kept));
    } else {
      main.after(1000, this::register);
    }
  }

  private void takeOver(Map<String, String> kept) {
    Hdfs hdfs = world.hdfs;
    try {
      hdfs.takeOver(this);
      Summary published = hdfs.publishedBy(application);
      if (published != null) {
        finish(published);
        return;
      }
      RecoveredState recovered = new RecoveredState(hdfs.snapshot(), kept, hdfs.listCheckpoints());
      hdfs.announce(this);
      thread.after(world.diskDelay(), () -> start(recovered));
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
            new JobType.Training(TrainingMethod.GRADIENT, Target.REGRESSION, null),
            recovered,
            this);
    handle(new Event.Tick());
    resources.start();
    handle(new Event.Registered(address.address()));
    thread.every(
        world.plan.tick,
        () -> {
          awakeAtTick = awake();
          lastTick = world.now();
          handle(new Event.Tick());
          switchboard.onTick();
        });
  }

  private void publish() {
    try {
      world.hdfs.publish(this, outcome);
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
    storage.close(() -> main.after(world.diskDelay(), () -> unregister(summary)));
  }

  private void unregister(Summary summary) {
    if (!isCurrent()) {
      kill();
    } else if (world.reachesYarn(node)) {
      application.unregister(summary);
      world.hdfs.removeStaging();
      kill();
    } else {
      main.after(1000, () -> unregister(summary));
    }
  }
}
