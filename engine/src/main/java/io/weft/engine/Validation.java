package io.weft.engine;

import io.weft.core.control.Duty;
import io.weft.core.control.LaneCensus;
import io.weft.core.control.LaneScores;
import io.weft.core.control.PassResult;
import io.weft.ps.ServerClient;
import io.weft.ps.table.Parameters;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Scores a worker's validation lanes, one after another, against the servers' finished model. */
final class Validation implements Connection.User {
  private static final int BATCH_ROWS = 1024;

  private final Workshop shop;
  private final List<LaneCensus> lanes;
  private final Consumer<PassResult> onDone;
  private final Connection connection;
  private final LaneBatch batch = new LaneBatch();
  private final Parameters weights;
  private final float[] scores = new float[BATCH_ROWS];
  private final List<LaneScores> done = new ArrayList<>();
  private Scorecard card;

  Validation(Workshop shop, Duty.Validate duty, long term, Consumer<PassResult> onDone) {
    this.shop = shop;
    this.lanes = duty.lanes();
    this.onDone = onDone;
    this.weights = shop.newParameters();
    this.card = new Scorecard(shop.model().trainer().target());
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
    shop.model().trainer().predict(batch, weights, scores);
    card.add(batch, scores);
    shop.vitals().beat();
    fetchNext();
  }

  private void fetchNext() {
    while (done.size() < lanes.size()) {
      LaneCensus lane = lanes.get(done.size());
      long to = Math.min(lane.validationRows(), card.rows() + BATCH_ROWS);
      if (card.rows() < to) {
        shop.input().readValidation(lane, card.rows(), to, batch.content());
        batch.index();
        weights.keys().set(batch.keys());
        connection.exchange(List.of(), weights, ServerClient.LATEST);
        return;
      }
      done.add(card.ofLane(lane.lane()));
      card = new Scorecard(shop.model().trainer().target());
    }
    onDone.accept(new PassResult.Validated(List.copyOf(done)));
  }
}
