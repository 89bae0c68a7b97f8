package io.weft.simulation.job.builtin;

import io.weft.container.agent.Agent;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.job.JobKind;
import java.util.Random;

/** A job whose workers are Weft's own, and share the lanes of a generated input. */
public interface BuiltInJob extends JobKind, SimulatedWorker.Job {
  Dataset dataset();

  /** How many times, at most, a worker computes for one lane. */
  long stepsPerLane(Settings settings);

  @Override
  default Agent newAgent(SimulatedAgent host) {
    return host.newBuiltInAgent(incarnation -> startTask(host, incarnation));
  }

  /** Starts the process that an agent was ordered to run. */
  default SimulatedTask startTask(SimulatedAgent agent, long incarnation) {
    return new SimulatedWorker(agent, incarnation, this);
  }

  /** An undisturbed job computes for 4 to 12 s, or less if it has very few steps. */
  @Override
  default void drawSize(SimulationConfig config, Random random) {
    int lanes = dataset().lanes();
    // The larger of two draws, because a lone worker's lanes have nowhere to move.
    int most = 1 + random.ints(2, 0, Math.min(4, lanes)).max().orElseThrow();
    config.with(
        Options.WORKERS, (random.nextBoolean() ? most : 1 + random.nextInt(most)) + ":" + most);
    long steps = stepsPerLane(config.settings()) * lanes;
    config.batchTime = Math.min(800, (4000 + random.nextInt(8000)) * most / steps);
  }
}
