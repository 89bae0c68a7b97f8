package io.weft.engine.boost;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.weft.api.Batch;
import io.weft.core.control.Assignment;
import io.weft.core.net.Link;
import io.weft.core.settings.Options;
import io.weft.engine.aggregator.AggregatorLink;
import io.weft.engine.aggregator.AggregatorMessage;
import io.weft.engine.worker.WorkerContext;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A worker's side of boosting. For each group it hands its parsed rows to the learner again, since
 * XGBoost chooses a matrix's histogram bins only once, together with the other workers of the
 * group. For the worker's thread.
 */
public final class BoostingWorker extends AggregatorLink {
  private static final Logger LOG = LoggerFactory.getLogger(BoostingWorker.class);

  private final PeerLinks peers;
  private @Nullable BoostingSession session;
  private Runnable awaitEnd = () -> {};

  public BoostingWorker(WorkerContext context, Assignment.Train train, long term) {
    super(context, train, term);
    this.peers = new PeerLinks(context.dialer(), context.monitor());
  }

  @Override
  protected void onMessage(Link aggregator, AggregatorMessage message, byte[] bytes) {
    if (message instanceof AggregatorMessage.Group group) {
      LOG.info(
          "Boosting from round {} as rank {} of group {}, with {}.",
          group.round() + 1,
          group.rank(),
          group.id(),
          group.members());
      leaveGroup();
      peers.connectTo(group.members());
      context.monitor().markBusy();
      session =
          new BoostingSession(
              group,
              aggregator,
              train.schedule().epochs(),
              context.settings().get(Options.PATIENCE),
              Iterables.concat(Lists.transform(train.lanes(), context::scanValidation)),
              context.monitor());
      Iterable<Batch> rows = Iterables.concat(Lists.transform(train.lanes(), context::scan));
      awaitEnd = ((BoostingLearner) context.model().learner()).boost(context, session, rows, bytes);
    }
  }

  @Override
  public void onTick() {
    super.onTick();
    peers.onTick();
  }

  @Override
  public void close() {
    super.close();
    peers.connectTo(List.of());
    leaveGroup();
  }

  private void leaveGroup() {
    if (session != null) {
      session.leave();
      session = null;
      awaitEnd.run();
    }
  }
}
