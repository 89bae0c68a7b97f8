package io.weft.engine;

import io.weft.core.features.Encoding;
import io.weft.core.job.JobType;
import io.weft.core.net.Dialer;
import io.weft.core.task.Background;
import io.weft.core.task.Disk;
import io.weft.core.task.Server;
import io.weft.engine.worker.Worker;
import java.io.IOException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * All that a container needs to know of the kind of a built-in job. Each kind is one class: {@link
 * GradientKind}, {@link PassesKind}, {@link BoostingKind}, {@link PredictionKind} or {@link
 * EvaluationKind}. Nothing else in a task asks what kind its job is.
 *
 * <p>{@link Scorer} loads these classes where there is no Hadoop and no SLF4J, so they must not
 * log.
 */
public sealed interface BuiltInKind permits TrainingKind, ScoringKind {
  /**
   * Picks the kind for a job's type. It is never called for a user's program, whose containers run
   * no built-in task.
   */
  static BuiltInKind of(JobType type) {
    if (type instanceof JobType.Training training) {
      return TrainingKind.of(training);
    }
    return type instanceof JobType.Evaluation evaluation
        ? new EvaluationKind(evaluation)
        : new PredictionKind();
  }

  /** Makes what carries out a worker's assignments, on the given thread. */
  Worker.Handler handler(TaskFactory factory, Disk disk, Dialer dialer, Executor thread)
      throws IOException;

  /**
   * Makes a server.
   *
   * @param encoding null unless the job trains
   * @param host the name by which workers reach it
   */
  Server server(
      TaskFactory factory,
      @Nullable Encoding encoding,
      String host,
      Background background,
      Server.Reporter reporter);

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
