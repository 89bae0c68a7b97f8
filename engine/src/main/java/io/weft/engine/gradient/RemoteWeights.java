package io.weft.engine.gradient;

import io.weft.api.Table;
import io.weft.core.control.Assignment;
import io.weft.core.net.Dialer;
import io.weft.core.task.ProgressMonitor;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.table.Parameters;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Pulls weights from read-only servers, for threads that wait for them. The links are served by the
 * worker's thread, on which every method but {@link #pull} is called.
 */
public final class RemoteWeights extends ServerConnection {
  private record Pull(Parameters weights, CompletableFuture<Parameters> answer) {}

  private final Executor workerThread;

  /** Oldest first, which is the order in which they are answered. */
  private final ArrayDeque<Pull> unanswered = new ArrayDeque<>();

  private boolean closed;

  public RemoteWeights(
      Dialer dialer,
      List<Table> tables,
      ProgressMonitor monitor,
      Executor workerThread,
      Assignment.Servers servers,
      long term) {
    super(dialer, tables, monitor, servers, term, List.of());
    this.workerThread = workerThread;
  }

  /**
   * Fills in the weights of their keys. It waits through any loss of the links.
   *
   * @throws CancellationException once this has been closed
   */
  public Parameters pull(Parameters weights) {
    Pull pull = new Pull(weights, new CompletableFuture<>());
    workerThread.execute(
        () -> {
          if (closed) {
            pull.answer().cancel(false);
            return;
          }
          unanswered.add(pull);
          if (isAnswered()) {
            send(pull);
          }
        });
    return pull.answer().join();
  }

  public boolean isClosed() {
    return closed;
  }

  @Override
  void resume(long[] cursors) {
    unanswered.forEach(this::send);
  }

  @Override
  void onWeights() {
    Pull pull = unanswered.removeFirst();
    pull.answer().complete(pull.weights());
  }

  @Override
  public void close() {
    closed = true;
    super.close();
    unanswered.forEach(pull -> pull.answer().cancel(false));
  }

  private void send(Pull pull) {
    client().exchange(List.of(), List.of(pull.weights()), WireFormat.AS_SAVED);
  }
}
