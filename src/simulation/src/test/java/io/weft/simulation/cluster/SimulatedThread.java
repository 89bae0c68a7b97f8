package io.weft.simulation.cluster;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;

/**
 * One thread of a {@link SimulatedProcess}.
 *
 * <p>Real code cannot be suspended half-way, so each piece of work runs at once, and lays down a
 * script of {@linkplain #pause pauses} and {@linkplain #emit effects} on the outside. The script is
 * then played in virtual time, and a death or a freeze can come between any two of its steps.
 */
public final class SimulatedThread implements Executor {
  private final SimulatedProcess owner;
  private final Scheduler scheduler;
  private final Deque<Runnable> steps = new ArrayDeque<>();
  private final Deque<Runnable> script = new ArrayDeque<>();
  private long ahead;
  private long busyUntil;
  private boolean running;

  SimulatedThread(SimulatedProcess owner) {
    this.owner = owner;
    this.scheduler = owner.cluster.scheduler;
  }

  SimulatedProcess owner() {
    return owner;
  }

  /** The time as the work that is running sees it, with its pauses so far. */
  public long now() {
    return scheduler.now() + ahead;
  }

  public boolean isBusy() {
    return busyUntil > scheduler.now();
  }

  @Override
  public void execute(Runnable work) {
    steps.add(work);
    scheduler.after(0, this::drain);
  }

  public void after(long delay, Runnable work) {
    scheduler.after(delay, () -> offer(work));
  }

  public void every(long period, Runnable work) {
    after(
        period,
        () -> {
          work.run();
          every(period, work);
        });
  }

  /** Runs the work now if the thread is free, and otherwise in its turn. */
  void offer(Runnable work) {
    if (owner.isAlive()) {
      steps.add(work);
      drain();
    }
  }

  public void pause(long time) {
    ahead += time;
    script.add(
        () -> {
          busyUntil = scheduler.now() + time;
          scheduler.after(time, this::drain);
        });
  }

  public void emit(Runnable effect) {
    if (!running) {
      throw new AssertionError(owner.name + " acts outside its own thread");
    }
    script.add(effect);
  }

  void drain() {
    if (running) {
      return;
    }
    running = true;
    while (!steps.isEmpty() && owner.canRun() && !isBusy()) {
      try {
        steps.remove().run();
      } catch (RuntimeException e) {
        owner.onThrown(this, e);
      }
      ahead = 0;
      while (!script.isEmpty()) {
        steps.addFirst(script.removeLast());
      }
    }
    running = false;
  }
}
