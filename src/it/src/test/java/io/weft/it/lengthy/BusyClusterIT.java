package io.weft.it.lengthy;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import io.weft.it.rig.Submission;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;

/** Another job holds part of the cluster. Each worker here takes over half a node. */
public class BusyClusterIT {
  @Rule public final Workspace workspace = new Workspace();

  private Submission large;
  private Job other;

  @Before
  public void takeTwoOfTheThreeNodes() {
    large =
        workspace
            .controlled()
            .with("--worker-memory 4224m --server-memory 512m --master-memory 512m");
    other =
        workspace.startHeldBack(
            large.with("--workers 2").with("--output", workspace.path("other")));
    other.await("the other job", Status::isWhole);
  }

  @Test
  public void aFixedJobGivesUpWithTheNumbersAndAnElasticOneStartsSmallAndGrows() {
    Job fixed = workspace.start(large.with("--workers 3 --start-timeout 30s"));
    assertThat(fixed.finish().expect(1).summary().diagnostics())
        .contains("got 1 of 3 workers", "--start-timeout");
    Workspace.assertNoProcessIsLeft(fixed);

    Job elastic = workspace.start(large.with("--workers 1:3"));
    Status small = elastic.await("a start", status -> status.isRunning() && status.step() > 0);
    assertThat(small.workersAtWork()).isEqualTo(1);
    workspace.cluster().weft("kill", other.id()).expect(0);
    Status grown = elastic.await("growth", Status::isWhole);

    assertThat(grown.workersAtWork()).isEqualTo(3);
    assertThat(grown.task("worker-0").pid()).isEqualTo(small.task("worker-0").pid());
    assertThat(workspace.letFinish(elastic).recoveries()).isEmpty();
  }
}
