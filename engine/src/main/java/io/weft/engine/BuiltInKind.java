package io.weft.engine;

import io.weft.core.job.JobType;
import io.weft.core.net.Dialer;
import io.weft.core.task.Disk;
import io.weft.engine.worker.Worker;
import java.io.IOException;

/**
 * All that a container needs to know of the kind of a built-in job. Each kind is one class: {@link
 * GradientKind}, {@link PassesKind}, {@link BoostingKind} or {@link PredictionKind}. Nothing else
 * in a task asks what kind its job is.
 *
 * <p>{@link Scorer} loads these classes where there is no Hadoop and no SLF4J, so they must not
 * log.
 */
public sealed interface BuiltInKind permits TrainingKind, PredictionKind {
  /**
   * Picks the kind for a job's type. It is never called for a user's program, whose containers run
   * no built-in task.
   */
  static BuiltInKind of(JobType type) {
    return type instanceof JobType.Training training
        ? TrainingKind.of(training)
        : new PredictionKind();
  }

  /** Makes what carries out a worker's assignments. */
  Worker.Handler handler(TaskFactory factory, Disk disk, Dialer dialer) throws IOException;

  /** Whether workers have links to each other, and so must answer pings. */
  default boolean hasPeers() {
    return false;
  }

  /** Whether a task needs much memory outside Java's heap, even with no GPU. */
  default boolean usesNativeMemory() {
    return false;
  }

  /** Whether its servers hold sparse tables, which lie in direct memory. */
  default boolean hasParameterServers() {
    return false;
  }
}
