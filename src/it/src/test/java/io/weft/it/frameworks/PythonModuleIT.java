package io.weft.it.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Build;
import io.weft.it.rig.Event;
import io.weft.it.rig.Job;
import io.weft.it.rig.Submission;
import io.weft.it.rig.Summary;
import org.junit.Rule;
import org.junit.Test;

/** {@code import weft}. */
public class PythonModuleIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void aProgramThatStopsReportingHasItsStacksSavedAndResumes() {
    String script =
        """
        import os, pathlib, time, weft

        def stuck_here():
            time.sleep(900)

        if weft.restored() is None:
            with weft.checkpoint(3) as folder:
                rows = sum(1 for split in weft.splits() for _ in split.lines())
                (folder / "z\\u00e4hler").write_text(str(rows))
            weft.report(3, loss=0.25, broken=float("nan"))
            stuck_here()
        rows = (weft.restored() / "z\\u00e4hler").read_text()
        pathlib.Path(os.environ["WEFT_OUTPUT_DIR"], "z\\u00e4hler 10:00").write_text(rows)
        """;
    Job job =
        workspace.start(
            Submission.program(
                    workspace.path("out"), Build.installed("xgboost/bin/python"), "-c", script)
                .with("--framework pytorch --progress-timeout 15s")
                .with("--input", workspace.path("train")));

    job.await("the report", status -> status.step() == 3);
    assertThat(workspace.cluster().weft("status", job.id(), "--json").out())
        .contains("\"loss\": 0.25", "The program's last broken is NaN.")
        .doesNotContain("\"broken\"");
    assertThat(workspace.cluster().weft("threads", job.id(), "--task", "worker-0").expect(0).out())
        .contains("stuck_here");

    assertThat(job.finish().expect(0).summary().recoveries())
        .singleElement()
        .extracting(Summary.Recovery::cause)
        .asString()
        .contains("reported no progress");
    assertThat(job.events("THREADS"))
        .extracting(Event::message)
        .hasSize(2)
        .allMatch(threads -> threads.contains("stuck_here"));
    assertThat(job.text("model/zähler 10_00")).isEqualTo(Integer.toString(Workspace.ROWS / 2));
  }
}
