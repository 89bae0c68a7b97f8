package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.Action;
import io.weft.core.control.Role;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** A script's view of a {@link World}: tasks by name, and waiting in virtual time. */
final class Job {
  private static final long GLANCE = 20;

  final World world;
  final Faults faults;

  Job(Plan plan) {
    world = new World(plan, 1);
    faults = world.faults;
  }

  /** A job in which every task is at work, and which has committed one checkpoint. */
  static Job training(Plan plan) {
    Job job = new Job(plan);
    job.awaitCheckpoints(1);
    job.pass(1000);
    return job;
  }

  /** Returns how long the wait was. */
  long await(BooleanSupplier condition) {
    long began = world.now();
    while (world.status() == null || !condition.getAsBoolean()) {
      assertThat(world.application().summary()).as("the end, while waiting").isNull();
      pass(GLANCE);
    }
    return world.now() - began;
  }

  long awaitEvents(JobEvent.Type type, int count) {
    return await(() -> messages(type).size() >= count);
  }

  void awaitCheckpoints(int count) {
    awaitEvents(JobEvent.Type.CHECKPOINT, count);
  }

  /** Waits until the job has gone past the step that it is at. */
  long awaitProgress() {
    long step = world.status().step();
    return await(() -> world.status().step() > step + 1);
  }

  void pass(long time) {
    long until = world.now() + time;
    world.scheduler.after(time, () -> {});
    world.runUntil(() -> world.now() >= until);
  }

  /** Strikes once, as the coordinator asks for something and before it is done. */
  void onNext(Class<? extends Action> type, Runnable fault) {
    world.onAction =
        action -> {
          if (type.isInstance(action)) {
            world.onAction = later -> {};
            fault.run();
          }
        };
  }

  /** Runs to the end, where the invariants judge the model. */
  Summary succeeds() {
    Summary summary = world.runToEnd();
    assertThat(summary.state()).as(summary.diagnostics()).isEqualTo(JobState.SUCCEEDED);
    return summary;
  }

  /** Runs to the end, and returns the diagnostics. */
  String fails() {
    world.troubles.mustFail = true;
    Summary summary = world.runToEnd();
    assertThat(summary.state()).isEqualTo(JobState.FAILED);
    assertThat(world.hdfs.model()).isNull();
    return summary.diagnostics();
  }

  /** The newest attempt. */
  Master master() {
    List<Master> masters = world.application().masters;
    return masters.get(masters.size() - 1);
  }

  JobStatus.TaskStatus status(String task) {
    return master().coordinator().status().tasks().stream()
        .filter(each -> each.name().equals(task))
        .findAny()
        .orElseThrow();
  }

  /** How many lanes each worker has, in order of name. */
  List<Integer> laneCounts() {
    return world.status().tasks().stream()
        .filter(task -> Role.of(task.name()) == Role.WORKER)
        .map(task -> task.lanes().size())
        .toList();
  }

  Agent agent(String task) {
    return world.application().leases.get(status(task).container()).agent;
  }

  TaskProgram process(String task) {
    return agent(task).process();
  }

  WorkerProgram worker(String task) {
    return (WorkerProgram) process(task);
  }

  ServerProgram server(String task) {
    return (ServerProgram) process(task);
  }

  /** Kills a task's process, and waits until the next one runs. */
  void crashAndAwait(String task) {
    int restarts = status(task).restarts();
    process(task).crash();
    await(() -> status(task).restarts() > restarts && status(task).state() == JobState.RUNNING);
  }

  /** For each process that took another's place, its task. */
  List<String> restarted() {
    Set<String> seen = new HashSet<>();
    return world.programs.stream()
        .filter(
            program -> program instanceof TaskProgram && program.application == world.application())
        .map(program -> ((TaskProgram) program).agent.task)
        .filter(task -> !seen.add(task))
        .toList();
  }

  List<String> messages(JobEvent.Type type) {
    return master().coordinator().eventsAfter(0).stream()
        .filter(event -> event.type() == type)
        .map(JobEvent::message)
        .toList();
  }

  /** How the history says that the servers went back to a checkpoint. */
  static String rolledBackTo(StoredCheckpoint checkpoint) {
    return "Rolled back to step %s, in %s."
        .formatted(checkpoint.position.updates(), checkpoint.path);
  }

  /** How the history begins to tell of a task's failure. */
  String where(String task) {
    return task + " on " + status(task).host();
  }
}
