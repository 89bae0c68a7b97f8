package io.weft.container.agent;

import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.ProgramMetrics;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The processes of one run in this container, with their descendants. On the agent's thread. */
public interface RunProcesses {
  /**
   * What the operating system shows of them.
   *
   * @param frozen whether any is stopped, as by SIGSTOP
   * @param written how many bytes their standard output and error hold
   */
  record Activity(boolean frozen, long written, Duration cpu) {
    static final Activity NONE = new Activity(false, 0, Duration.ZERO);
  }

  /**
   * What they have said of their progress.
   *
   * @param hasReported whether any of them has called {@code weft.report}
   * @param shown what rank 0 has said, oldest first
   */
  record Reports(boolean hasReported, List<ProgramMetrics> shown) {}

  /** Of the first process; 0 once that has ended. */
  long pid();

  /** The ranks of the workers among them. A server has none, since its files are not kept. */
  List<Integer> ranks();

  /** Empty while the container's part is neither done nor failed. */
  Optional<ProgramExit> exit();

  Activity activity();

  /** Since the last call. */
  Reports takeReports();

  /** Stores the last of their {@code --tensorboard} events, which takes a moment at most. */
  void finishEvents(Runnable onDone);

  /** Present if a peer's node has left a connection of theirs unanswered for too long. */
  Optional<Failure> blockedConnection();

  /** Offers the master their new lines or, if {@code last}, all. What it does not take waits. */
  void relayOutput(boolean last, Predicate<Message> master);

  /**
   * Blocks, and so is called on the background thread. Turns a finished version of {@code
   * --checkpoint-file} or {@code --checkpoint-folder} into a step.
   */
  void lookAtSavedFiles() throws IOException;

  /**
   * Sends SIGTERM, once. It waits a little for a save that is under way, so this is to be called
   * again and again.
   */
  void terminate();

  /** Gets their stacks, as far as that does them no harm. */
  void dumpThreads(Consumer<String> onDump) throws IOException;

  /** Gets their stacks by a signal that ends them. */
  void abort(Consumer<String> onDump) throws IOException;

  /** Returns at once. */
  void kill();

  /** Follows {@link #kill}. Returns once they are gone, or after a moment. */
  void awaitGone();
}
