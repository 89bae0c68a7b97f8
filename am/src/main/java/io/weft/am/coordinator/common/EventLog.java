package io.weft.am.coordinator.common;

import io.weft.core.control.ServerProgress;
import io.weft.core.status.JobEvent;
import io.weft.core.status.Summary.Recovery;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job's events and recoveries, of bounded size, with how long each fault held training up. */
public final class EventLog {
  private static final int MAX_EVENTS = 2000;
  private static final int MAX_OUTPUT_CHARACTERS = 1 << 20;
  private static final int MAX_DUMPS = 20;
  private static final int MAX_RECOVERIES = 1000;

  /** A fault is blamed for stalls until training has gone on for this long after it. */
  private static final Duration AFTERMATH = Duration.ofSeconds(2);

  private static final long NEVER = Long.MIN_VALUE;

  private final CoordinatorContext context;
  private final List<JobEvent> events = new ArrayList<>();
  private final Deque<JobEvent> output = new ArrayDeque<>();
  private long outputCharacters;
  private long newestTime;
  private final List<Recovery> recoveries = new ArrayList<>();
  private @Nullable String firstFailure;

  /** The recoveries from this one on may still grow. */
  private int firstOpen;

  private long resumedAt = NEVER;
  private long lastApplied = NEVER;
  private long step;

  public EventLog(CoordinatorContext context, @Nullable MasterSnapshot snapshot) {
    this.context = context;
    if (snapshot != null) {
      events.addAll(snapshot.events());
      recoveries.addAll(snapshot.recoveries());
      firstFailure = snapshot.firstFailure();
      firstOpen = recoveries.size();
    }
  }

  public void note(JobEvent.Type type, String message) {
    note(type, null, step, message);
  }

  public void note(JobEvent.Type type, @Nullable String task, String message) {
    note(type, task, step, message);
  }

  public void note(JobEvent.Type type, @Nullable String task, long atStep, String message) {
    long time = nextTime();
    if (events.size() == MAX_EVENTS) {
      events.remove(leastMissed());
    }
    events.add(new JobEvent(time, type, task, atStep, message));
  }

  /** Keeps the latest of a program's output. It is not handed on to a later master. */
  public void noteOutput(String text) {
    output.add(new JobEvent(nextTime(), JobEvent.Type.OUTPUT, null, step, text));
    outputCharacters += text.length();
    while (output.size() > MAX_EVENTS || outputCharacters > MAX_OUTPUT_CHARACTERS) {
      outputCharacters -= output.remove().message().length();
    }
  }

  /** Only the latest dumps are kept. */
  public void noteThreads(String task, String threads) {
    int[] dumps =
        IntStream.range(0, events.size())
            .filter(i -> events.get(i).type() == JobEvent.Type.THREADS)
            .toArray();
    if (dumps.length >= MAX_DUMPS) {
      JobEvent old = events.get(dumps[dumps.length - MAX_DUMPS]);
      events.set(
          dumps[dumps.length - MAX_DUMPS],
          new JobEvent(
              old.time(),
              old.type(),
              old.task(),
              old.step(),
              "The threads of %s are no longer kept.".formatted(old.task())));
    }
    note(
        JobEvent.Type.THREADS,
        task,
        "The threads of %s are saved in the job's events.\n%s".formatted(task, threads));
  }

  public void onStep(long newStep) {
    step = newStep;
  }

  /** A program's processes run again, after this long. */
  public void onStartedAgain(long millis) {
    widenOpenRecoveries(millis);
    firstOpen = recoveries.size();
  }

  /** Notes a failure. {@code cause} is its first line, and {@code whole} all that is known. */
  public void onFailure(String task, String cause, String whole) {
    note(JobEvent.Type.FAILURE, task, whole);
    firstFailure = firstFailure == null ? whole : firstFailure;
    onFault(task, cause);
  }

  /** Begins to measure a stall. */
  public void onFault(String task, String cause) {
    if (recoveries.size() < MAX_RECOVERIES) {
      recoveries.add(new Recovery(task, cause, 0));
      resumedAt = NEVER;
    }
  }

  /** Takes one server's word for when batches were applied. */
  public void onProgress(ServerProgress progress) {
    step = progress.updates();
    ServerProgress.Activity activity = progress.activity();
    if (activity == null) {
      return;
    }
    long now = context.now();
    // A master that has seen no batch yet must go by what the server remembers.
    long before =
        lastApplied == NEVER
            ? progress.longestGapSinceOrders()
            : now - activity.firstAgo() - lastApplied;
    long stall = Math.max(before, activity.longestGap());
    lastApplied = now - activity.lastAgo();
    widenOpenRecoveries(stall);
    if (resumedAt == NEVER) {
      resumedAt = now;
    } else if (context.hasPassed(AFTERMATH, resumedAt)) {
      firstOpen = recoveries.size();
    }
  }

  public long lastTime() {
    return events.isEmpty() ? 0 : events.get(events.size() - 1).time();
  }

  public List<JobEvent> eventsAfter(long time) {
    return Stream.concat(events.stream(), output.stream())
        .filter(event -> event.time() > time)
        .sorted(Comparator.comparingLong(JobEvent::time))
        .toList();
  }

  /** The events that a later master gets. */
  public List<JobEvent> lasting() {
    return List.copyOf(events);
  }

  public List<Recovery> recoveries() {
    return List.copyOf(recoveries);
  }

  /** How many recoveries have their final figure. */
  public int settledRecoveries() {
    return firstOpen;
  }

  public @Nullable String firstFailure() {
    return firstFailure;
  }

  private long nextTime() {
    newestTime = Math.max(context.wall(), Math.max(newestTime, lastTime()) + 1);
    return newestTime;
  }

  private void widenOpenRecoveries(long stall) {
    for (int i = firstOpen; i < recoveries.size(); i++) {
      Recovery open = recoveries.get(i);
      recoveries.set(
          i, new Recovery(open.task(), open.cause(), Math.max(open.stalledMillis(), stall)));
    }
  }

  /** The oldest checkpoint's event or, with none, one from the middle. */
  private int leastMissed() {
    for (int i = 0; i < events.size() / 2; i++) {
      if (events.get(i).type() == JobEvent.Type.CHECKPOINT) {
        return i;
      }
    }
    return events.size() / 2;
  }
}
