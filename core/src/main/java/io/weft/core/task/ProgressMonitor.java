package io.weft.core.task;

import io.weft.core.HumanReadable;
import io.weft.core.control.Message;
import io.weft.core.control.ServerProgress;
import io.weft.core.control.SilentLink;
import io.weft.core.net.Address;
import io.weft.core.training.LaneScores;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What tells a task that works from one that hangs, and whatever else its heartbeats carry.
 *
 * <p>A task is <em>busy</em> while it does something that should end, and <em>idle</em> while it
 * only waits for others. Each heartbeat says how long it has been busy without progress, and the
 * master gives it up when that passes {@code --progress-timeout}.
 *
 * <p>The threads that do the work write, and the thread that sends heartbeats reads.
 */
// Only the count of progress is raised by several threads at once, and any change of it will do.
@SuppressWarnings("NonAtomicVolatileUpdate")
public final class ProgressMonitor {
  private static final long IDLE = Long.MAX_VALUE;

  private final LongSupplier nanos;
  private volatile long busySince = IDLE;
  private volatile long progressCount;
  private volatile long busyNanos;
  private volatile long rows;
  private volatile List<SilentLink> silentLinks = List.of();
  private volatile @Nullable Address address;
  private final Queue<LaneScores> sampledScores = new ConcurrentLinkedQueue<>();

  public ProgressMonitor(LongSupplier nanos) {
    this.nanos = nanos;
  }

  public long nowNanos() {
    return nanos.getAsLong();
  }

  public long nowMillis() {
    return nanos.getAsLong() / 1_000_000;
  }

  /** For the log: how long ago {@link #nowNanos} gave this time. */
  public String timeSince(long beganNanos) {
    return HumanReadable.time(Duration.ofNanos(nowNanos() - beganNanos));
  }

  /** Something began that must end, or make progress, within the progress timeout. */
  public void markBusy() {
    busySince = nanos.getAsLong();
  }

  /** Long work has moved on a little. */
  public void markProgress() {
    markBusy();
    progressCount++;
  }

  /** The task now only waits for others. */
  public void markIdle() {
    busySince = IDLE;
  }

  /** Counts rows that were computed in the given time. */
  public synchronized void countRows(long moreRows, long moreNanos) {
    rows += moreRows;
    busyNanos += moreNanos;
  }

  /** Has these scores go out with the next heartbeat. */
  public void addSampledScores(LaneScores scores) {
    sampledScores.add(scores);
  }

  /** Has these go out with every heartbeat from now on. */
  public void setSilentLinks(List<SilentLink> links) {
    silentLinks = links;
  }

  /** Says where this worker answers the pings of its peers. */
  public void setAddress(Address listening) {
    address = listening;
  }

  /** Null for a task that has no peers. */
  public @Nullable Address address() {
    return address;
  }

  public Message.TaskHeartbeat heartbeat(long incarnation, @Nullable ServerProgress progress) {
    long began = busySince;
    long stuck = began == IDLE ? 0 : (nanos.getAsLong() - began) / 1_000_000;
    return new Message.TaskHeartbeat(
        incarnation,
        stuck,
        busyNanos / 1_000_000,
        progressCount,
        rows,
        progress,
        Stream.generate(sampledScores::poll).takeWhile(Objects::nonNull).toList(),
        silentLinks,
        address);
  }
}
