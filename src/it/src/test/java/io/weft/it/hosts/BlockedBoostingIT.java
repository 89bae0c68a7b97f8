package io.weft.it.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.fixture.Workspace;
import io.weft.it.rig.Job;
import io.weft.it.rig.Status;
import org.junit.Rule;
import org.junit.Test;

/** XGBoost's workers both reach the aggregator, but not each other. */
public class BlockedBoostingIT {
  @Rule public final HostsWorkspace rig = new HostsWorkspace();
  private final Workspace workspace = rig.workspace();

  @Test
  public void oneWorkerIsMovedAndBoostingGoesOn() {
    // Far more rounds than the test lasts.
    Job job =
        workspace.start(
            HostsWorkspace.spread(workspace.logistic()).with("--model xgboost --epochs 100000"));
    Status before = job.await("boosting", status -> status.isWhole() && status.step() > 0);
    HostsWorkspace.assertSpread(before, 3);
    Host one = rig.hosts().node(before.task("worker-0").host());
    Host other = rig.hosts().node(before.task("worker-1").host());

    rig.hosts().network().block(one, other);

    Status moved =
        job.await(
            "a worker on another host",
            status ->
                status.isWhole()
                    && status.tasks().stream()
                        .anyMatch(task -> !task.host().equals(before.task(task.name()).host())));
    job.await("more rounds", status -> status.isWhole() && status.step() > moved.step() + 10);
    assertThat(job.status().tasks()).filteredOn(task -> task.restarts() > 0).hasSize(1);
    workspace.cluster().weft("stop", job.id()).expect(0);
    assertThat(job.events("FAILURE"))
        .extracting("message", String.class)
        .singleElement()
        .asString()
        .contains("could not reach worker-", one.name(), other.name());
  }
}
