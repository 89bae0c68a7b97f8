package io.weft.engine;

import io.weft.core.control.Duty;
import io.weft.core.control.LaneCensus;
import io.weft.core.control.PassResult;
import io.weft.core.control.TaskState;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A built-in worker. New orders end whatever it was doing; its parsed rows are all that it keeps.
 * Every method is called on the dialer's thread, and may block on input.
 */
public final class Worker {
  /** Turns a checkpoint into a model folder. */
  public interface Exporter {
    /** Returns the model's SHA-256. */
    String write(String checkpoint, String folder) throws IOException;
  }

  private final Workshop shop;
  private final Exporter exporter;
  private final Consumer<TaskState> reporter;
  private @Nullable Connection connection;
  private long term;

  public Worker(Workshop shop, Exporter exporter, Consumer<TaskState> reporter) {
    this.shop = shop;
    this.exporter = exporter;
    this.reporter = reporter;
  }

  public void onOrders(long newTerm, Duty duty) {
    if (newTerm <= term) {
      return;
    }
    term = newTerm;
    if (connection != null) {
      connection.close();
      connection = null;
    }
    List<Integer> trained = duty instanceof Duty.Train train ? numbers(train.lanes()) : List.of();
    reporter.accept(new TaskState.Worker(term, trained, null));
    if (duty instanceof Duty.Train train) {
      shop.input().hold(trained);
      open(new Training(shop, train, term).connection());
    } else if (duty instanceof Duty.Validate validate) {
      shop.input().hold(numbers(validate.lanes()));
      open(new Validation(shop, validate, term, this::report).connection());
    } else if (duty instanceof Duty.Survey survey) {
      shop.input().hold(survey.lanes());
      shop.vitals().begin();
      report(new PassResult.Surveyed(survey.lanes().stream().map(shop.input()::survey).toList()));
    } else if (duty instanceof Duty.Export export) {
      shop.vitals().begin();
      try {
        report(new PassResult.Exported(exporter.write(export.checkpoint(), export.folder())));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** To be called several times a second. */
  public void onTick() {
    if (connection != null) {
      connection.onTick();
    }
  }

  private void open(Connection opened) {
    connection = opened;
    opened.open();
  }

  private void report(PassResult result) {
    shop.vitals().rest();
    reporter.accept(new TaskState.Worker(term, List.of(), result));
  }

  private static List<Integer> numbers(List<LaneCensus> lanes) {
    return lanes.stream().map(LaneCensus::lane).toList();
  }
}
