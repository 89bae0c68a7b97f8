package io.weft.it;

import io.weft.it.rig.Job;
import io.weft.it.trainer.Mischief;
import java.util.Optional;

/** Finds what {@link Mischief#SPAWN} started. */
public final class Strays {
  private Strays() {}

  public static Optional<ProcessHandle> of(Job job) {
    return job.processes().stream()
        .filter(process -> process.info().commandLine().orElse("").endsWith("sleep 900"))
        .findAny();
  }
}
