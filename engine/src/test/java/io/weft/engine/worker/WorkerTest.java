package io.weft.engine.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.control.Assignment;
import io.weft.core.control.Message;
import io.weft.core.control.PassResult;
import io.weft.core.control.TaskState;
import io.weft.core.task.ProgressMonitor;
import io.weft.engine.MemoryDisk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.Test;

/** What a worker does with orders and failures, whatever the kind of its job. */
public class WorkerTest {
  private static final Assignment WRITING = new Assignment.Predict(List.of(0), "staged", null);

  private long nanos;
  private final ProgressMonitor monitor = new ProgressMonitor(() -> nanos);
  private final MemoryDisk disk = new MemoryDisk();
  private final List<TaskState> reports = new ArrayList<>();

  @Test
  public void onlyAHigherTermEndsWhatTheWorkerIsDoing() {
    List<String> events = new ArrayList<>();
    Worker worker =
        worker(
            (orders, onDone) -> {
              events.add("start " + orders.term());
              return new Activity() {
                @Override
                public void close() {
                  events.add("close " + orders.term());
                }
              };
            });
    for (long term : new long[] {2, 2, 1, 3}) {
      worker.onOrders(orders(term, new Assignment.Idle()));
    }
    assertThat(events).containsExactly("start 2", "close 2", "start 3");
  }

  @Test
  public void aFailedWriteIsAFaultOnlyWhileItsFolderIsThere() {
    Worker worker =
        worker(
            (orders, onDone) -> {
              StagedWrites.<PassResult>attempt(
                      disk,
                      "staged",
                      () -> {
                        throw new IOException("no lease");
                      })
                  .ifPresent(onDone);
              return Activity.NONE;
            });
    assertThatThrownBy(() -> worker.onOrders(orders(1, WRITING)))
        .isInstanceOf(UncheckedIOException.class);

    disk.takeAway("staged");
    worker.onOrders(orders(2, WRITING));

    assertThat(reports).last().isEqualTo(new TaskState.Worker(2, List.of(), null));
    assertThat(stuckMillisASecondLater()).isZero();
  }

  @Test
  public void aWorkerCountsAsBusyUntilItsAssignmentIsDone() {
    worker(
            (orders, onDone) -> {
              assertThat(stuckMillisASecondLater()).isEqualTo(1000);
              onDone.accept(new PassResult.Exported("hash"));
              return Activity.NONE;
            })
        .onOrders(orders(1, WRITING));
    assertThat(reports)
        .last()
        .isEqualTo(new TaskState.Worker(1, List.of(), new PassResult.Exported("hash")));
    assertThat(stuckMillisASecondLater()).isZero();
  }

  private long stuckMillisASecondLater() {
    nanos += 1_000_000_000;
    return monitor.heartbeat(1, null).stuckMillis();
  }

  private Worker worker(Worker.Handler handler) {
    return new Worker(handler, monitor, reports::add);
  }

  private static Message.Orders orders(long term, Assignment assignment) {
    return new Message.Orders(1, term, assignment, null);
  }
}
