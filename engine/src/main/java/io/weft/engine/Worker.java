package io.weft.engine;

import static java.util.Objects.requireNonNull;

import io.weft.core.FatalException;
import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.control.PassResult;
import io.weft.core.control.TaskState;
import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.task.Disk;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.training.Encoding;
import io.weft.core.training.LaneRowCounts;
import io.weft.engine.input.Input;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.TrainingStrategy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A built-in worker that trains. New orders end whatever it was doing; its parsed rows are all that
 * it keeps. Every method is called on the dialer's thread, and may block on input.
 */
public final class Worker implements WorkerLoop {
  private final Input input;
  private final Function<Encoding, TrainingStrategy> methods;
  private final Disk disk;
  private final ProgressMonitor monitor;
  private final Consumer<TaskState> reporter;

  /** Made when the encoding is known, because a model's tables depend on it. */
  private @Nullable TrainingStrategy strategy;

  private Activity activity = Activity.NONE;
  private long term;

  public Worker(
      Input input,
      Function<Encoding, TrainingStrategy> methods,
      Disk disk,
      ProgressMonitor monitor,
      Consumer<TaskState> reporter) {
    this.input = input;
    this.methods = methods;
    this.disk = disk;
    this.monitor = monitor;
    this.reporter = reporter;
  }

  @Override
  public void onOrders(Message.Orders orders) {
    if (orders.term() <= term) {
      return;
    }
    term = orders.term();
    activity.close();
    activity = Activity.NONE;
    List<Integer> trained =
        orders.assignment() instanceof Assignment.Train train ? numbers(train.lanes()) : List.of();
    reporter.accept(new TaskState.Worker(term, trained, null));
    if (strategy == null && orders.encoding() != null) {
      input.adopt(orders.encoding());
      // Opening a GPU can hang.
      monitor.markBusy();
      strategy = methods.apply(orders.encoding());
      monitor.markIdle();
    }
    try {
      follow(orders.assignment());
    } catch (DamagedCheckpointException e) {
      throw new FatalException(
          e.getMessage() + " Submit the job again to resume from an earlier one.");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void onTick() {
    activity.onTick();
  }

  private void follow(Assignment assignment) throws IOException {
    if (assignment instanceof Assignment.Train train) {
      input.hold(numbers(train.lanes()));
      activity = requireNonNull(strategy).train(train, term);
    } else if (assignment instanceof Assignment.Validate validate) {
      input.hold(numbers(validate.lanes()));
      activity = requireNonNull(strategy).validate(validate, term, this::report);
    } else if (assignment instanceof Assignment.Survey survey) {
      input.hold(survey.lanes());
      monitor.markBusy();
      report(new PassResult.Surveyed(survey.lanes().stream().map(input::survey).toList()));
    } else if (assignment instanceof Assignment.Profile profile) {
      monitor.markBusy();
      report(new PassResult.Profiled(profile.lanes().stream().map(input::profile).toList()));
    } else if (assignment instanceof Assignment.Export export) {
      WorkerLoop.writeIn(
              export.folder(),
              disk,
              monitor,
              () -> new PassResult.Exported(requireNonNull(strategy).export(export)))
          .ifPresent(this::report);
    }
  }

  private void report(PassResult result) {
    monitor.markIdle();
    reporter.accept(new TaskState.Worker(term, List.of(), result));
  }

  private static List<Integer> numbers(List<LaneRowCounts> lanes) {
    return lanes.stream().map(LaneRowCounts::lane).toList();
  }
}
