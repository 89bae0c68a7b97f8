package io.weft.engine.worker;

import io.weft.core.FatalException;
import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.control.PassResult;
import io.weft.core.control.TaskState;
import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.training.LaneRowCounts;
import io.weft.engine.input.PlannedInput;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A built-in worker of any kind of job. It follows the master's orders, and reports which it
 * follows and their result. What an assignment means is left to a {@link Handler}.
 *
 * <p>Each set of orders has a <em>term</em>, and holds all that the worker should be doing. Orders
 * of a higher term end whatever it was doing, and others are ignored, so at most one {@link
 * Activity} is open. The parsed rows are all that outlives a term.
 *
 * <p>Every method is called on the thread that serves the worker's links, and may block on input.
 */
public final class Worker {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

  /** Carries out the assignments of one kind of job. */
  public interface Handler {
    /**
     * Does the assignment at once and returns {@link Activity#NONE}, or starts it.
     *
     * @param onDone takes the result, for an assignment that has one
     */
    Activity start(Message.Orders orders, Consumer<PassResult> onDone) throws IOException;
  }

  private final Handler handler;

  private final ProgressMonitor monitor;
  private final Consumer<TaskState> reporter;
  private Activity activity = Activity.NONE;
  private long term;

  public Worker(Handler handler, ProgressMonitor monitor, Consumer<TaskState> reporter) {
    this.handler = handler;

    this.monitor = monitor;
    this.reporter = reporter;
  }

  public void onOrders(Message.Orders orders) {
    if (orders.term() <= term) {
      return;
    }
    term = orders.term();
    LOG.info(
        "Term {} begins, with the assignment {}.",
        term,
        orders.assignment().getClass().getSimpleName());
    activity.close();
    activity = Activity.NONE;
    List<Integer> trained =
        orders.assignment() instanceof Assignment.Train train
            ? LaneRowCounts.numbers(train.lanes())
            : List.of();
    reporter.accept(new TaskState.Worker(term, trained, null));
    // Reading, opening a GPU and dialling a server can each hang, so the progress timeout runs from
    // here.
    monitor.markBusy();
    try {
      activity = start(orders);
    } catch (IOException e) {
      throw unchecked(e);
    }
    if (activity.equals(Activity.NONE)) {
      monitor.markIdle();
    }
  }

  /** To be called several times a second. */
  public void onTick() {
    activity.onTick();
  }

  private Activity start(Message.Orders orders) throws IOException {
    long began = monitor.nowNanos();
    return handler.start(
        orders,
        result -> {
          LOG.info("The assignment of term {} was done in {}.", term, monitor.timeSince(began));
          reporter.accept(new TaskState.Worker(term, List.of(), result));
        });
  }

  /**
   * Wraps a failure. A damaged checkpoint or bad input is fatal to the job; any other may be
   * temporary.
   */
  static RuntimeException unchecked(IOException e) {
    return e instanceof DamagedCheckpointException
        ? new FatalException(
            e.getMessage() + " Submit the job again to resume from an earlier one.")
        : PlannedInput.unchecked(e);
  }
}
