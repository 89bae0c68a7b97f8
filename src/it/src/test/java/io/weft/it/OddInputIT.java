package io.weft.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Weights;
import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Job;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import java.io.IOException;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.Rule;
import org.junit.Test;

/** Input that is broken, or smaller than the job. */
public class OddInputIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void aMalformedRowFailsTheJobWithItsFileAndLine() throws IOException {
    workspace.write("train/part-2", "1 1:1\n0 2:1\n1 3:one\n");

    Job job = workspace.start(workspace.logistic().with("--workers 1"));
    Summary summary = job.finish().expect(1).summary();

    assertThat(summary.state()).isEqualTo("FAILED");
    assertThat(summary.diagnostics()).contains("part-2 line 3", "one");
    assertThat(summary.recoveries()).as("retries").isEmpty();
    assertThat(job.report().getFinalApplicationStatus()).isEqualTo(FinalApplicationStatus.FAILED);
    assertThat(job.report().getDiagnostics()).contains("part-2 line 3");
    assertThat(new String[] {"summary.json", "events.jsonl", "report.html"}).allMatch(job::has);
    assertThat(new String[] {"_SUCCESS", "model"}).noneMatch(job::has);
  }

  @Test
  public void aJobWithMoreWorkersThanRowsEnds() throws IOException {
    workspace.write("tiny/a", "1 1:1\n");
    workspace.write("tiny/b", "0 900:1\n");
    workspace.write("tiny/c", "");

    Job job =
        workspace.start(
            Submission.of(workspace.path("tiny"), workspace.path("out"))
                .with("--workers 4 --mode sync --epochs 2"));

    assertThat(job.finish().expect(0).summary().rowsPerEpoch()).containsExactly(2L, 2L);
    assertThat(Weights.sparse(job.read("model/weights.safetensors"), "weights"))
        .containsOnlyKeys(1L, 900L)
        .hasEntrySatisfying(1L, weight -> assertThat(weight).isPositive())
        .hasEntrySatisfying(900L, weight -> assertThat(weight).isNegative());
  }
}
