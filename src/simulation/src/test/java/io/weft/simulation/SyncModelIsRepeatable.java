package io.weft.simulation;

import io.weft.core.settings.Options;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** A sync job ends with the model and the figures of one worker and one server left in peace. */
final class SyncModelIsRepeatable implements Invariant {
  private static final Map<Workload, Summary> UNDISTURBED = new HashMap<>();

  private final World world;

  SyncModelIsRepeatable(World world) {
    this.world = world;
  }

  @Override
  public void onEnd(Summary summary) {
    Workload workload = world.plan.workload;
    if (summary.state() != JobState.SUCCEEDED || !workload.isRepeatable()) {
      return;
    }
    Summary expected = UNDISTURBED.computeIfAbsent(workload, SyncModelIsRepeatable::runAlone);
    require(
        summary.modelSha256().equals(expected.modelSha256()),
        "the model is %s, not %s",
        summary.modelSha256(),
        expected.modelSha256());
    require(
        Objects.equals(summary.validation(), expected.validation()),
        "validation gave %s, not %s",
        summary.validation(),
        expected.validation());
  }

  private static Summary runAlone(Workload workload) {
    Plan plan = new Plan(workload).with(Options.WORKERS, 1).with(Options.SERVERS, 1);
    plan.batchTime = 1;
    World alone = new World(plan, 0);
    alone.runUntil(() -> alone.application().summary() != null);
    return alone.application().summary();
  }
}
