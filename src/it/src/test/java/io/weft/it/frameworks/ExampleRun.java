package io.weft.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Example;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** An example program, run once undisturbed and once with kills. Both must reach the same loss. */
record ExampleRun(
    Workspace workspace,
    Example example,
    int steps,
    UnaryOperator<Submission> options,
    List<String> arguments) {
  /** With it the steps outlast every kill, however fast the machine. */
  private static final double PAUSE_SECONDS = 0.08;

  double undisturbedLoss() {
    return Example.Metrics.of(workspace.run(submission("undisturbed", 0))).loss();
  }

  Job start() {
    return workspace.start(submission("out", PAUSE_SECONDS));
  }

  /** Waits for a checkpoint newer than the last, kills a process, and waits for the next start. */
  Status kill(Job job, String task, ToLongFunction<Status.Task> process) {
    long saved = job.await("the program", Status::isRunning).checkpointStep();
    Status before = job.await("a checkpoint", status -> status.checkpointStep() > saved);
    Status.Task victim = before.task(task);
    job.kill(process.applyAsLong(victim));
    return job.await(
        "a new " + task,
        status ->
            status.isRunning() && !List.of(0L, victim.pid()).contains(status.task(task).pid()));
  }

  /**
   * Checks that the job resumed, ended as the undisturbed one did, and charged only these tasks.
   */
  void assertRecovered(Job job, double undisturbedLoss, double tolerance, String... charged) {
    Summary summary = job.finish().expect(0).summary();
    Example.Metrics metrics = Example.Metrics.of(job);
    assertThat(metrics.steps()).isEqualTo(steps);
    assertThat(metrics.resumedAt()).isPositive();
    assertThat(metrics.loss()).isCloseTo(undisturbedLoss, within(tolerance));
    assertThat(summary.recoveries()).extracting(Summary.Recovery::task).containsExactly(charged);
  }

  private Submission submission(String output, double pause) {
    return options.apply(
        example.submission(
            workspace.path(output),
            Stream.concat(Stream.of("--steps", steps, "--pause", pause), arguments.stream())
                .toArray()));
  }
}
