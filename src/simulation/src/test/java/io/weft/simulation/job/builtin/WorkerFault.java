package io.weft.simulation.job.builtin;

import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.fault.Fault;
import io.weft.simulation.fault.Victims;
import java.util.function.Predicate;

/** The faults of a job whose workers are Weft's own. */
public enum WorkerFault implements Fault {
  WORKER_DIES(pick -> pick.process(SimulatedWorker.class, SimulatedTask::crash)),
  TASK_FREEZES(pick -> pick.process(SimulatedTask.class, pick::freeze)),
  WORKER_IS_SLOW(
      pick ->
          pick.process(
              SimulatedWorker.class,
              worker ->
                  pick.faults.slowDown(
                      worker, (int) pick.cluster.between(3, 8), 2 * pick.duration()))),
  OWNER_SCALES(WorkerFault::scale);

  private final Predicate<Victims> strike;

  WorkerFault(Predicate<Victims> strike) {
    this.strike = strike;
  }

  @Override
  public boolean strike(Victims victims) {
    return strike.test(victims);
  }

  private static boolean scale(Victims pick) {
    int lanes = ((BuiltInJob) pick.cluster.config.job).dataset().lanes();
    return pick.command(() -> pick.faults.scale((int) pick.cluster.between(1, Math.min(5, lanes))));
  }
}
