package io.weft.local;

import com.google.common.collect.Iterators;
import io.weft.core.HumanReadable;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/**
 * The demo's two kills: a worker once there is a checkpoint, and a server once that worker is back
 * and training has moved on. It runs on a thread of its own, beside the client.
 *
 * @param statuses the job's statuses; the iterator blocks until the next one, and ends when the job
 *     does
 * @param kill kills a process by its id, and returns whether it was there
 */
record FaultInjector(Iterator<JobStatus> statuses, LongPredicate kill, DemoCommentary commentary) {
  static final String WORKER = "worker-1";
  static final String SERVER = "server-0";

  /** Returns empty once both kills are done, or a message if the job ended before that. */
  Optional<String> run() {
    Optional<Long> worker = killWhen(WORKER, status -> status.checkpoint() != null);
    if (worker.isEmpty()) {
      return Optional.of("Nothing was killed: the job ended before it was seen with a checkpoint.");
    }
    Optional<Long> server =
        await(status -> pidOf(WORKER, status).isPresent() && !pidOf(WORKER, status).equals(worker))
            .flatMap(back -> killWhen(SERVER, status -> status.step() > back.step()));
    return server.isPresent()
        ? Optional.empty()
        : Optional.of("No server was killed: the job ended before the worker was seen to be back.");
  }

  /**
   * Kills a task at the first status that is {@code ready}, and returns its pid. If the process has
   * just gone, the next status is tried. Empty if the job ends first.
   */
  private Optional<Long> killWhen(String task, Predicate<JobStatus> ready) {
    return await(ready.and(status -> pidOf(task, status).filter(kill::test).isPresent()))
        .map(status -> announce(task, status));
  }

  private long announce(String task, JobStatus status) {
    long pid = pidOf(task, status).orElseThrow();
    commentary.say(
        "Killed %s (kill -9 %s) in epoch %s, at step %s."
            .formatted(task, pid, status.epoch(), HumanReadable.number(status.step())));
    return pid;
  }

  private Optional<JobStatus> await(Predicate<JobStatus> condition) {
    return Iterators.tryFind(
            statuses, now -> now.state() == JobState.RUNNING && condition.test(now))
        .toJavaUtil();
  }

  private static Optional<Long> pidOf(String name, JobStatus status) {
    return status.tasks().stream()
        .filter(task -> task.name().equals(name) && task.state() == JobState.RUNNING)
        .findAny()
        .map(JobStatus.TaskStatus::pid);
  }
}
