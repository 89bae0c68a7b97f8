package io.weft.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Job;
import io.weft.it.rig.Result;
import io.weft.it.trainer.InjectedFault;
import org.junit.Rule;
import org.junit.Test;

/** A job that fails says which task did, where, how, and what it last said. */
public class CauseIT {
  @Rule public final Workspace workspace = new Workspace();

  @Test
  public void aTaskThatExitsFailsTheJobInItsOwnWords() {
    workspace.control().order("worker-0", InjectedFault.EXIT);

    Job job = workspace.start(workspace.controlled().with("--workers 1 --max-restarts 0"));
    Result result = job.finish().expect(1);

    assertThat(
            new String[] {
              result.err(), result.summary().diagnostics(), job.report().getDiagnostics()
            })
        .allSatisfy(
            text ->
                assertThat(text)
                    .contains(
                        "worker-0 on localhost",
                        "exited with code 3",
                        InjectedFault.EXIT_MESSAGE,
                        "--max-restarts"));
    assertThat(job.has("_SUCCESS")).isFalse();
  }
}
