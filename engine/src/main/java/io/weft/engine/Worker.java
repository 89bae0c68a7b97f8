package io.weft.engine;

import static java.util.Objects.requireNonNull;

import io.weft.core.control.Duty;
import io.weft.core.control.Encoding;
import io.weft.core.control.FatalException;
import io.weft.core.control.LaneCensus;
import io.weft.core.control.Message;
import io.weft.core.control.PassResult;
import io.weft.core.control.TaskState;
import io.weft.core.control.Vitals;
import io.weft.engine.rows.Activity;
import io.weft.engine.rows.Input;
import io.weft.engine.rows.Method;
import io.weft.ps.Disk;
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
public final class Worker implements Follower {
  private final Input input;
  private final Function<Encoding, Method> methods;
  private final Disk disk;
  private final Vitals vitals;
  private final Consumer<TaskState> reporter;

  /** Made when the encoding is known, because a model's tables depend on it. */
  private @Nullable Method method;

  private Activity activity = Activity.NONE;
  private long term;

  public Worker(
      Input input,
      Function<Encoding, Method> methods,
      Disk disk,
      Vitals vitals,
      Consumer<TaskState> reporter) {
    this.input = input;
    this.methods = methods;
    this.disk = disk;
    this.vitals = vitals;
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
        orders.duty() instanceof Duty.Train train ? numbers(train.lanes()) : List.of();
    reporter.accept(new TaskState.Worker(term, trained, null));
    if (method == null && orders.encoding() != null) {
      input.adopt(orders.encoding());
      // Opening a GPU can hang.
      vitals.begin();
      method = methods.apply(orders.encoding());
      vitals.rest();
    }
    try {
      follow(orders.duty());
    } catch (Disk.DamagedException e) {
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

  private void follow(Duty duty) throws IOException {
    if (duty instanceof Duty.Train train) {
      input.hold(numbers(train.lanes()));
      activity = requireNonNull(method).train(train, term);
    } else if (duty instanceof Duty.Validate validate) {
      input.hold(numbers(validate.lanes()));
      activity = requireNonNull(method).validate(validate, term, this::report);
    } else if (duty instanceof Duty.Survey survey) {
      input.hold(survey.lanes());
      vitals.begin();
      report(new PassResult.Surveyed(survey.lanes().stream().map(input::survey).toList()));
    } else if (duty instanceof Duty.Profile profile) {
      vitals.begin();
      report(new PassResult.Profiled(profile.lanes().stream().map(input::profile).toList()));
    } else if (duty instanceof Duty.Export export) {
      Follower.writeIn(
              export.folder(),
              disk,
              vitals,
              () -> new PassResult.Exported(requireNonNull(method).export(export)))
          .ifPresent(this::report);
    }
  }

  private void report(PassResult result) {
    vitals.rest();
    reporter.accept(new TaskState.Worker(term, List.of(), result));
  }

  private static List<Integer> numbers(List<LaneCensus> lanes) {
    return lanes.stream().map(LaneCensus::lane).toList();
  }
}
