package io.weft.am.coordinator.common;

import io.weft.core.status.JobEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The job's events, which {@code status}, the page and {@code events.jsonl} show. No two have the
 * same time, so a reader can ask for those after the last that it saw. Their number is bounded.
 */
public final class EventLog {
  private static final int MAX_EVENTS = 2000;
  private static final int MAX_OUTPUT_CHARACTERS = 1 << 20;
  private static final int SNAPSHOT_OUTPUT_CHARACTERS = 1 << 16;
  private static final int MAX_DUMPS = 20;

  private final Clock clock;
  private final Consumer<String> log;
  private final List<JobEvent> events;
  private final Deque<JobEvent> output = new ArrayDeque<>();
  private long outputCharacters;
  private long newestTime;
  private long step;

  EventLog(Clock clock, List<JobEvent> earlier, Consumer<String> log) {
    this.clock = clock;
    this.events = new ArrayList<>();
    for (JobEvent event : earlier) {
      (event.type() == JobEvent.Type.OUTPUT ? output : events).add(event);
      outputCharacters += event.type() == JobEvent.Type.OUTPUT ? event.message().length() : 0;
      newestTime = Math.max(newestTime, event.time());
    }
    this.log = log;
  }

  public void add(JobEvent.Type type, @Nullable String task, String message) {
    add(type, task, step, message);
  }

  public void add(JobEvent.Type type, @Nullable String task, long atStep, String message) {
    long time = nextTime();
    if (events.size() == MAX_EVENTS) {
      events.remove(leastImportant());
    }
    events.add(new JobEvent(time, type, task, atStep, message));
    log.accept(message);
  }

  /** Keeps the latest of a program's output. It is not logged. */
  public void addOutput(String text) {
    output.add(new JobEvent(nextTime(), JobEvent.Type.OUTPUT, null, step, text));
    outputCharacters += text.length();
    while (output.size() > MAX_EVENTS || outputCharacters > MAX_OUTPUT_CHARACTERS) {
      outputCharacters -= output.remove().message().length();
    }
  }

  /** Adds a thread dump. Only the latest dumps keep their text. */
  public void addThreads(String task, String threads) {
    List<JobEvent> dumps = events.stream().filter(e -> e.type() == JobEvent.Type.THREADS).toList();
    if (dumps.size() >= MAX_DUMPS) {
      JobEvent old = dumps.get(dumps.size() - MAX_DUMPS);
      String gone = "The threads of %s are no longer kept.".formatted(old.task());
      events.set(
          events.indexOf(old), new JobEvent(old.time(), old.type(), old.task(), old.step(), gone));
    }
    String saved = "The threads of %s are saved in the job's events.\n%s".formatted(task, threads);
    add(JobEvent.Type.THREADS, task, saved);
  }

  /** Sets the step that later events carry. */
  public void onStep(long newStep) {
    step = newStep;
  }

  /** The time of the newest event, a program's output aside. */
  public long lastTime() {
    return events.isEmpty() ? 0 : events.get(events.size() - 1).time();
  }

  public List<JobEvent> after(long time) {
    return Stream.concat(events.stream(), output.stream())
        .filter(event -> event.time() > time)
        .sorted(Comparator.comparingLong(JobEvent::time))
        .toList();
  }

  /** For a later master: every event, but only the end of a program's output. */
  public List<JobEvent> snapshot() {
    List<JobEvent> kept = new ArrayList<>(events);
    long after = outputCharacters;
    for (JobEvent lines : output) {
      after -= lines.message().length();
      if (after < SNAPSHOT_OUTPUT_CHARACTERS) {
        kept.add(lines);
      }
    }
    return kept;
  }

  private long nextTime() {
    newestTime = Math.max(clock.wall(), Math.max(newestTime, lastTime()) + 1);
    return newestTime;
  }

  /**
   * The index of the event to drop when the log is full: the oldest checkpoint event in the older
   * half or, with none, the event in the middle.
   */
  private int leastImportant() {
    return IntStream.range(0, events.size() / 2)
        .filter(i -> events.get(i).type() == JobEvent.Type.CHECKPOINT)
        .findFirst()
        .orElse(events.size() / 2);
  }
}
