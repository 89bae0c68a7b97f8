package io.weft.simulation.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.common.Action;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulatedMaster;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.cluster.StoredCheckpoint;
import io.weft.simulation.fault.SimulatedFaults;
import io.weft.simulation.job.builtin.SimulatedServer;
import io.weft.simulation.job.builtin.SimulatedWorker;
import io.weft.simulation.job.gradient.GradientJob;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A script's view of a {@link SimulatedCluster}: tasks by name, and waiting in virtual time. */
public final class Scenario {
  private static final long POLL_EVERY = 20;

  public final SimulatedCluster cluster;
  public final SimulatedFaults faults;

  public Scenario(SimulationConfig config) {
    cluster = new SimulatedCluster(config, 1);
    faults = new SimulatedFaults(cluster);
  }

  /** Three workers and two servers, which train for about a minute and checkpoint every 5 s. */
  public static SimulationConfig gradient(String mode) {
    SimulationConfig config = new SimulationConfig(GradientJob.even(mode, 1, 6, 10, 24));
    config.allowance = 250_000;
    return config
        .with(Options.WORKERS, 3)
        .with(Options.SERVERS, 2)
        .with(Options.CHECKPOINT_EVERY, "5s");
  }

  /** A job in which every task is at work, and which has committed one checkpoint. */
  public static Scenario training(SimulationConfig config) {
    Scenario scenario = new Scenario(config);
    scenario.awaitCheckpoints(1);
    scenario.pass(1000);
    return scenario;
  }

  /** Returns how long the wait was. */
  public long await(BooleanSupplier condition) {
    long began = cluster.now();
    while (cluster.status() == null || !condition.getAsBoolean()) {
      assertThat(cluster.application().summary()).as("the end, while waiting").isNull();
      pass(POLL_EVERY);
    }
    return cluster.now() - began;
  }

  public long awaitEvents(JobEvent.Type type, int count) {
    return await(() -> messages(type).size() >= count);
  }

  public void awaitCheckpoints(int count) {
    awaitEvents(JobEvent.Type.CHECKPOINT, count);
  }

  /** Waits until the job has gone past the step that it is at. */
  public long awaitProgress() {
    long step = cluster.status().step();
    return await(() -> cluster.status().step() > step + 1);
  }

  public void pass(long time) {
    long until = cluster.now() + time;
    cluster.scheduler.after(time, () -> {});
    cluster.runUntil(() -> cluster.now() >= until);
  }

  /** Strikes once, as the coordinator asks for something and before it is done. */
  public void onNext(Class<? extends Action> type, Runnable fault) {
    cluster.onAction =
        action -> {
          if (type.isInstance(action)) {
            cluster.onAction = later -> {};
            fault.run();
          }
        };
  }

  /** Hears from now on of each such fact that a task announces. */
  public <T> void onEach(Class<T> type, Consumer<T> listener) {
    cluster.onFact =
        cluster.onFact.andThen(
            fact -> {
              if (type.isInstance(fact)) {
                listener.accept(type.cast(fact));
              }
            });
  }

  /** Runs to the end, where the invariants judge the model. */
  public Summary succeeds() {
    Summary summary = cluster.runToEnd();
    assertThat(summary.state()).as(summary.diagnostics()).isEqualTo(JobState.SUCCEEDED);
    return summary;
  }

  /** Runs to the end, and returns the diagnostics. */
  public String fails() {
    cluster.faultLog.mustFail = true;
    Summary summary = cluster.runToEnd();
    assertThat(summary.state()).isEqualTo(JobState.FAILED);
    assertThat(cluster.hdfs.model()).isNull();
    return summary.diagnostics();
  }

  /** The newest attempt. */
  public SimulatedMaster master() {
    List<SimulatedMaster> masters = cluster.application().masters;
    return masters.get(masters.size() - 1);
  }

  public JobStatus.TaskStatus status(String task) {
    return master().coordinator().status().tasks().stream()
        .filter(each -> each.name().equals(task))
        .findAny()
        .orElseThrow();
  }

  /** How many lanes each worker has, in order of name. */
  public List<Integer> laneCounts() {
    return cluster.status().tasks().stream()
        .filter(task -> Role.of(task.name()) == Role.WORKER)
        .map(task -> task.lanes().size())
        .toList();
  }

  public SimulatedAgent agent(String task) {
    return cluster.application().containers.get(status(task).container()).agent;
  }

  public SimulatedTask process(String task) {
    return agent(task).process();
  }

  public SimulatedWorker worker(String task) {
    return (SimulatedWorker) process(task);
  }

  public SimulatedServer server(String task) {
    return (SimulatedServer) process(task);
  }

  /** Kills a task's process, and waits until the next one runs. */
  public void crashAndAwait(String task) {
    int restarts = status(task).restarts();
    process(task).crash();
    await(() -> status(task).restarts() > restarts && status(task).state() == JobState.RUNNING);
  }

  /** For each process that took another's place, its task. */
  public List<String> restarted() {
    Set<String> seen = new HashSet<>();
    return cluster.processes.stream()
        .filter(
            process ->
                process instanceof SimulatedTask && process.application == cluster.application())
        .map(process -> ((SimulatedTask) process).agent.task)
        .filter(task -> !seen.add(task))
        .toList();
  }

  public List<String> messages(JobEvent.Type type) {
    return master().coordinator().eventsAfter(0).stream()
        .filter(event -> event.type() == type)
        .map(JobEvent::message)
        .toList();
  }

  /** How the history says that the servers went back to a checkpoint. */
  public static String rolledBackTo(StoredCheckpoint checkpoint) {
    return "Rolled back to step %s, in %s."
        .formatted(checkpoint.position.updates(), checkpoint.path);
  }

  /** How the history begins to tell of a task's failure. */
  public String where(String task) {
    return task + " on " + status(task).host();
  }
}
