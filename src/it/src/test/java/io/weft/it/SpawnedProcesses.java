package io.weft.it;

import io.weft.it.rig.Job;
import io.weft.it.trainer.InjectedFault;
import java.util.Optional;

/** Finds what {@link InjectedFault#SPAWN} started. */
public final class SpawnedProcesses {
  private SpawnedProcesses() {}

  public static Optional<ProcessHandle> of(Job job) {
    return job.processes().stream()
        .filter(process -> process.info().commandLine().orElse("").endsWith("sleep 900"))
        .findAny();
  }
}
