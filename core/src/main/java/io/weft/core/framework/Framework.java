package io.weft.core.framework;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What a framework expects of whoever starts it, and how its processes end and fail.
 *
 * <p>The client asks it which options make sense, the master when a program has ended and what must
 * be restarted, and each agent which processes to start. No other class knows one framework from
 * another. The defaults suit a framework whose workers all-reduce, with one process in each
 * container. A subclass has no state and does no I/O, so any thread may call it.
 */
public abstract class Framework {
  /** Whether a program has server containers beside its workers. */
  public enum Servers {
    NONE,
    OPTIONAL,
    REQUIRED
  }

  private final String name;

  Framework(String name) {
    this.name = name;
  }

  /** The processes of one container, the one that the status shows first. */
  public abstract List<Launch> launches(RankPlacement placement);

  /** Whether one process's death strands the others, so that all must start again. */
  public boolean isCollective() {
    return true;
  }

  public Servers servers() {
    return Servers.NONE;
  }

  /** How many ranks run in a worker's container that has so many GPUs. */
  public int ranksPerWorker(int gpus) {
    return 1;
  }

  /** Whether the program has succeeded once its first worker has, whatever the others do. */
  public boolean firstWorkerDecides() {
    return false;
  }

  /**
   * How long a failed worker must wait before it joins the running group again; empty if it cannot
   * join. It is tried once for each start of the group, and only under {@code --mode async}.
   */
  public Optional<Duration> rejoinDelay() {
    return Optional.empty();
  }

  /** The jar of Weft's with a native library that {@link #launches} needs, if any. */
  public Optional<String> addOn() {
    return Optional.empty();
  }

  /** Regular expressions for what a process prints when it fails because a peer has died. */
  public List<String> peerLostErrors() {
    return List.of();
  }

  /** Regular expressions for what a process prints when its port is taken. */
  public List<String> portTakenErrors() {
    return List.of();
  }

  /** Its name, as {@code --framework} takes it. */
  @Override
  public final String toString() {
    return name;
  }
}
