package io.weft.simulation.job;

import io.weft.am.coordinator.common.Action;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import io.weft.simulation.cluster.SimulatedCluster;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/**
 * Something that faults must lead to in some histories, so that an invariant does not hold merely
 * because nothing tried it.
 *
 * @param shownBy is given each of the coordinator's actions, each fact that a task announces, and
 *     each application's {@link Summary}
 */
public record Situation(String name, BiPredicate<SimulatedCluster, Object> shownBy) {
  /** For every kind of job. */
  public static final List<Situation> COMMON =
      List.of(
          ending(JobState.SUCCEEDED),
          ending(JobState.FAILED),
          ending(JobState.STOPPED),
          atEnd("OLD_MASTER_FENCED", (cluster, summary) -> cluster.hdfs.fencedWrites() > 0),
          of("NODE_BLACKLISTED", Action.Blacklist.class, change -> !change.nodes().isEmpty()));

  public static <T> Situation of(String name, Class<T> type, Predicate<T> shownBy) {
    return new Situation(
        name, (cluster, seen) -> type.isInstance(seen) && shownBy.test(type.cast(seen)));
  }

  public static Situation of(String name, Class<?> type) {
    return of(name, type, seen -> true);
  }

  public static Situation atEnd(String name, BiPredicate<SimulatedCluster, Summary> shownBy) {
    return new Situation(
        name, (cluster, seen) -> seen instanceof Summary summary && shownBy.test(cluster, summary));
  }

  /** The job recovered from a failure whose cause begins with these words. */
  public static Situation recovery(String name, String cause) {
    return of(
        name,
        Summary.class,
        summary -> summary.recoveries().stream().anyMatch(each -> each.cause().startsWith(cause)));
  }

  private static Situation ending(JobState state) {
    return of("JOB_" + state, Summary.class, summary -> summary.state() == state);
  }
}
