package io.weft.engine.gradient;

import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.engine.input.LaneBatch;
import io.weft.engine.validation.ValidationPass;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.table.Parameters;
import java.util.List;
import java.util.function.Consumer;

/** Scores a worker's validation lanes against the servers' finished model. */
final class GradientValidation implements ServerConnection.User {
  private final ValidationPass examination;
  private final Consumer<PassResult> onDone;
  private final ServerConnection connection;
  private final Parameters weights;

  GradientValidation(
      WorkerContext shop, Assignment.Validate duty, long term, Consumer<PassResult> onDone) {
    this.examination = new ValidationPass(shop, duty.lanes());
    this.onDone = onDone;
    this.weights = shop.newParameters();
    this.connection = new ServerConnection(shop, duty.servers(), term, new int[0], this);
  }

  ServerConnection connection() {
    return connection;
  }

  @Override
  public void onClaimed(long[] cursors) {
    fetchNext();
  }

  @Override
  public void onExchanged() {
    examination.score(weights);
    fetchNext();
  }

  private void fetchNext() {
    LaneBatch batch = examination.next();
    if (batch == null) {
      onDone.accept(examination.result());
    } else {
      weights.keys().set(batch.keys());
      connection.exchange(List.of(), weights, WireFormat.AS_SAVED);
    }
  }
}
