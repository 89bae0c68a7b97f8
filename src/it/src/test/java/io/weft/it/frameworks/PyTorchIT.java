package io.weft.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Event;
import io.weft.it.rig.Example;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import java.util.List;
import org.junit.Rule;
import org.junit.Test;

/** A script that was written for torchrun, and knows nothing of Weft. */
public class PyTorchIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void itSurvivesRankZerosContainerWithFewerRanksAndGrowsBack() {
    ExampleRun run =
        new ExampleRun(
            workspace,
            Example.in("pytorch", "pytorch"),
            250,
            submission -> submission.with("--workers 2:3 --checkpoint-file snapshot.pt"),
            List.of());
    double undisturbed = run.undisturbedLoss();
    Job job = run.start();
    Status first = job.await("three ranks", status -> status.workersStarted() == 3);

    Status after = run.kill(job, "worker-0", Status.Task::agentPid);

    assertThat(after.task("worker-1").container()).isEqualTo(first.task("worker-1").container());
    run.assertRecovered(job, undisturbed, 1e-3, "worker-0");
    assertThat(job.events("RESCALE"))
        .extracting(Event::message)
        .endsWith(
            "The program goes on with 2 workers, after 3.",
            "The program goes on with 3 workers, after 2.");
  }

  @Test
  public void theTracebackIsThatOfTheRankThatFailedFirst() {
    String script =
        """
        import torch, torch.distributed as dist
        dist.init_process_group("gloo")
        dist.barrier()
        if dist.get_rank() == 1:
            raise KeyError("no column named age")
        dist.all_reduce(torch.ones(1))
        """;
    Job job =
        workspace.start(
            Submission.program(
                    workspace.path("out"), Build.installed("pytorch/bin/python"), "-c", script)
                .with("--framework pytorch --max-restarts 0"));

    assertThat(job.finish().expect(1).summary().diagnostics())
        .startsWith("worker-1")
        .contains("in rank 1.", "Traceback", "KeyError: 'no column named age'")
        .doesNotContain("worker-0");
  }
}
