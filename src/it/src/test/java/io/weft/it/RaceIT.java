package io.weft.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Job;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.Rule;
import org.junit.Test;

/** The same command is submitted several times at once, as by a scheduler that misfires. */
public class RaceIT {
  private static final int CLIENTS = 4;

  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void submissionsThatRaceMakeOneApplicationWhoseLogsOutliveIt() throws Exception {
    Submission submission = workspace.script("echo said by $WEFT_TASK").with("--workers 1");
    int before = workspace.cluster().yarn().getApplications().size();
    Callable<Summary> client =
        () -> workspace.cluster().weft(submission.words()).expect(0).summary();
    ExecutorService threads = Executors.newFixedThreadPool(CLIENTS);
    Set<Summary> summaries = new HashSet<>();
    for (Future<Summary> summary : threads.invokeAll(Collections.nCopies(CLIENTS, client))) {
      summaries.add(summary.get());
    }
    threads.shutdown();

    assertThat(summaries).hasSize(1);
    assertThat(workspace.cluster().yarn().getApplications()).hasSize(before + 1);
    Job job =
        workspace.adopt(
            new Job(
                workspace.cluster(),
                summaries.iterator().next().application(),
                submission.output()));
    assertThat(workspace.cluster().weft("logs", job.id(), "--task", "worker-0").expect(0).out())
        .contains("said by worker-0");
    assertThat(job.report().getDiagnostics())
        .contains("Succeeded.", "Report: " + submission.output() + "/report.html");
  }
}
