package io.weft.am.coordinator.common;

import io.weft.core.control.ProgramMetrics;
import io.weft.core.control.Role;
import io.weft.core.control.ServerProgress;
import io.weft.core.status.JobEvent;
import io.weft.core.status.Summary;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a master leaves for its successor, as a file in the staging folder. It may be out of date,
 * so the successor asks the agents which task they run, and the servers what they hold.
 *
 * @param tasks empty before the first master has written a snapshot
 * @param start null until the job first had all the tasks that it needs
 * @param input null until training can begin, and for a job that does not train
 * @param stopping whether the job's owner has asked for its end
 */
public record MasterSnapshot(
    List<TaskEntry> tasks,
    @Nullable Start start,
    @Nullable InputStatistics input,
    boolean stopping,
    List<JobEvent> events,
    List<Summary.Recovery> recoveries,
    @Nullable String firstFailure,
    Overview.Past past,
    Progress progress,
    Nodes nodes) {
  /** What a job's first master begins with, at the given wall time. */
  public static MasterSnapshot initial(long time) {
    Overview.Past past = new Overview.Past(time, Map.of(), Map.of(), Map.of(), Map.of());
    Nodes nodes = new Nodes(List.of(), List.of());
    return new MasterSnapshot(
        List.of(),
        null,
        null,
        false,
        List.of(),
        List.of(),
        null,
        past,
        new Progress(null, null, time),
        nodes);
  }

  /**
   * How far the job had come, which the status shows until the tasks have told a new master.
   *
   * @param applied what the first server last counted
   * @param reported all that a user's program has said, with the latest value of each name
   * @param reportedAt when it last did, in milliseconds since 1970
   */
  public record Progress(
      @Nullable ServerProgress applied, @Nullable ProgramMetrics reported, long reportedAt) {}

  /**
   * What a successor needs to put YARN's blacklist right.
   *
   * @param used every node that the job has had a container on, and so may have blacklisted
   * @param listed the nodes that are blacklisted because tasks kept failing there
   */
  public record Nodes(List<String> used, List<String> listed) {}

  /**
   * One task.
   *
   * @param surplus whether the job has been scaled down, and the task is to go
   * @param failures when it was charged a restart within the last hour
   * @param charged the newest incarnation whose end has been counted
   */
  public record TaskEntry(
      Role role,
      int index,
      @Nullable String container,
      boolean retired,
      boolean surplus,
      int restarts,
      List<Long> failures,
      long charged) {}

  /**
   * When the job started, and how many rows were already applied in the checkpoint from which it
   * resumed.
   */
  public record Start(long time, long rows) {}
}
