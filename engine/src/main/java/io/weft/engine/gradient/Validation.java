package io.weft.engine.gradient;

import io.weft.core.control.Duty;
import io.weft.core.control.PassResult;
import io.weft.engine.rows.Examination;
import io.weft.engine.rows.LaneBatch;
import io.weft.engine.rows.Workshop;
import io.weft.ps.ServerClient;
import io.weft.ps.table.Parameters;
import java.util.List;
import java.util.function.Consumer;

/** Scores a worker's validation lanes against the servers' finished model. */
final class Validation implements Connection.User {
  private final Examination examination;
  private final Consumer<PassResult> onDone;
  private final Connection connection;
  private final Parameters weights;

  Validation(Workshop shop, Duty.Validate duty, long term, Consumer<PassResult> onDone) {
    this.examination = new Examination(shop, duty.lanes());
    this.onDone = onDone;
    this.weights = shop.newParameters();
    this.connection = new Connection(shop, duty.servers(), term, new int[0], this);
  }

  Connection connection() {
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
      connection.exchange(List.of(), weights, ServerClient.AS_SAVED);
    }
  }
}
