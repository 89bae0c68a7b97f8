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
 * What tells a task that works from one that hangs. The thread that does the work writes it, and
 * the thread that sends pulses reads it.
 */
// One thread at a time writes, so read-modify-write on a volatile is safe.
@SuppressWarnings("NonAtomicVolatileUpdate")
public final class ProgressMonitor {
  private static final long RESTING = Long.MAX_VALUE;

  private final LongSupplier nanos;
  private volatile long since = RESTING;
  private volatile long beats;
  private volatile long busyNanos;
  private volatile long rows;
  private volatile List<SilentLink> silentLinks = List.of();
  private volatile @Nullable Address address;
  private final Queue<LaneScores> glances = new ConcurrentLinkedQueue<>();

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

  /** Something began that must end, or beat, within the progress timeout. */
  public void markBusy() {
    since = nanos.getAsLong();
  }

  /** Long work has moved on a little. */
  public void markProgress() {
    markBusy();
    beats++;
  }

  /** The task now only waits for others. */
  public void markIdle() {
    since = RESTING;
  }

  /** Counts rows that were computed in the given time. */
  public void countRows(long moreRows, long moreNanos) {
    rows += moreRows;
    busyNanos += moreNanos;
  }

  /** Has these scores go out with the next pulse. */
  public void addSampledScores(LaneScores scores) {
    glances.add(scores);
  }

  /** Has these go out with every pulse from now on. */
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
    long began = since;
    long stuck = began == RESTING ? 0 : (nanos.getAsLong() - began) / 1_000_000;
    return new Message.TaskHeartbeat(
        incarnation,
        stuck,
        busyNanos / 1_000_000,
        beats,
        rows,
        progress,
        Stream.generate(glances::poll).takeWhile(Objects::nonNull).toList(),
        silentLinks,
        address);
  }
}
