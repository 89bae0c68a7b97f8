package io.weft.it.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.SharedCluster;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Job;
import io.weft.it.rig.Processes;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Two jobs that fill the labelled node's four GPUs: a built-in network and a user's program. */
record CompetingJobs(Job network, Job program) {
  /** Locks its device in the log folder, as a context would. */
  private static final String OCCUPY =
      """
      exec 9>>"$STAND_IN_LOGS/$CUDA_VISIBLE_DEVICES"
      flock -n 9 || echo "$CUDA_VISIBLE_DEVICES is shared by a program" >>"$STAND_IN_LOGS/offences"
      exec sleep 600
      """;

  static CompetingJobs start(Workspace workspace, StandIn standIn, String script)
      throws IOException {
    String size =
        "--workers 2 --worker-memory 1g --worker-gpus 1 --node-label " + SharedCluster.LABEL;
    Submission network =
        workspace
            .logistic()
            .with("--model mlp --epochs 100000 --mode sync")
            .withParam("hidden", "8");
    Submission program = workspace.script(OCCUPY).with("--output", workspace.path("other"));
    return new CompetingJobs(
        workspace.start(standIn.under(network.with(size), script)),
        workspace.start(standIn.under(program.with(size), script)));
  }

  /** Waits until all four workers run, and checks that each sees a device of its own. */
  List<Status.Task> workers() {
    List<Status.Task> tasks = new ArrayList<>(network.await("training", Status::isWhole).tasks());
    tasks.addAll(program.await("both ranks", status -> status.workersStarted() == 2).tasks());
    for (Status.Task task : tasks) {
      assertThat(task.gpus()).as(task.name()).hasSize(task.isWorker() ? 1 : 0);
      assertThat(Processes.environment(task.pid()))
          .contains("CUDA_VISIBLE_DEVICES=" + String.join(",", task.gpus()));
    }
    assertThat(tasks).flatExtracting(Status.Task::gpus).hasSize(4).doesNotHaveDuplicates();
    return tasks.stream().filter(Status.Task::isWorker).toList();
  }

  /** Kills a container of each job at once, so that their replacements race for the two devices. */
  void killAContainerOfEach() {
    Status.Task worker = network.status().task("worker-0");
    Status.Task rank = program.status().task("worker-1");
    network.kill(worker.agentPid());
    program.kill(rank.agentPid());
    network.awaitReplacement(worker);
    program.await(
        "a new rank",
        status -> status.workersStarted() == 2 && status.task(rank.name()).pid() != rank.pid());
    network.awaitProgress();
  }
}
