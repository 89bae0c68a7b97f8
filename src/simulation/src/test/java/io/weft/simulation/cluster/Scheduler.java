package io.weft.simulation.cluster;

import java.util.PriorityQueue;

/** Virtual time. Things that are due at the same instant run in the order they were asked for. */
public final class Scheduler {
  private record Entry(long time, long order, Runnable work) implements Comparable<Entry> {
    @Override
    public int compareTo(Entry other) {
      return time == other.time ? Long.compare(order, other.order) : Long.compare(time, other.time);
    }
  }

  private final PriorityQueue<Entry> due = new PriorityQueue<>();
  private long now;
  private long order;

  long now() {
    return now;
  }

  public void after(long delay, Runnable work) {
    due.add(new Entry(now + delay, order++, work));
  }

  public void every(long period, Runnable work) {
    after(
        period,
        () -> {
          work.run();
          every(period, work);
        });
  }

  void step() {
    Entry next = due.remove();
    now = next.time();
    next.work().run();
  }
}
