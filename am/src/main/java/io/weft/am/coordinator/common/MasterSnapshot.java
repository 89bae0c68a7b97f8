package io.weft.am.coordinator.common;

import io.weft.core.control.Role;
import io.weft.core.status.JobEvent;
import io.weft.core.status.Summary;
import io.weft.core.training.Encoding;
import io.weft.core.training.LaneRowCounts;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a master leaves for its successor. It may be out of date, so the agents are asked which task
 * they run, and the servers whether their state is good.
 *
 * @param start null until the gang was first complete
 * @param census empty, and the encoding null, until training can begin
 */
public record MasterSnapshot(
    List<TaskEntry> tasks,
    @Nullable Start start,
    List<LaneRowCounts> census,
    @Nullable Encoding encoding,
    boolean stopping,
    List<JobEvent> events,
    List<Summary.Recovery> recoveries,
    @Nullable String firstFailure,
    Overview.Past past,
    Nodes nodes) {

  /**
   * What a successor needs to put YARN's blacklist right.
   *
   * @param used every node that the job has had a container on, and so may have blacklisted
   * @param listed those on which tasks kept failing
   */
  public record Nodes(List<String> used, List<String> listed) {}

  /**
   * One task.
   *
   * @param failures when it was charged a restart within the last hour
   * @param charged the newest incarnation whose end has been counted
   */
  public record TaskEntry(
      Role role,
      int index,
      @Nullable String container,
      boolean retired,
      int restarts,
      List<Long> failures,
      long charged) {}

  /** When the input was first read, and the rows that an earlier application had applied. */
  public record Start(long time, long rows) {}
}
