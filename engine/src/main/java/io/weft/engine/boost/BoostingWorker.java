package io.weft.engine.boost;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.weft.core.control.Assignment;
import io.weft.core.net.Hosts;
import io.weft.core.net.Link;
import io.weft.core.net.Ports;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.data.schema.Schema;
import io.weft.engine.aggregator.AggregatorLink;
import io.weft.engine.aggregator.AggregatorMessage;
import io.weft.engine.worker.WorkerContext;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import ml.dmlc.xgboost4j.java.XGBoostError;
import org.jspecify.annotations.Nullable;

/**
 * A worker's side of boosting. For each group it builds a new matrix from its parsed rows, since
 * XGBoost bins a matrix once, together with the peers that it then has.
 */
public final class BoostingWorker implements AggregatorLink.User {
  private final WorkerContext shop;
  private final Assignment.Train duty;
  private final BoostedTrees trees;
  private final BoostingSession.Config config;
  private final PeerLinks peers;
  private @Nullable BoostingSession session;

  public BoostingWorker(WorkerContext shop, Schema schema, Assignment.Train duty) {
    this.shop = shop;
    this.duty = duty;
    this.peers = new PeerLinks(shop.dialer(), shop.monitor());
    this.trees = (BoostedTrees) shop.model().learner();
    Settings settings = shop.settings();
    Map<String, Object> params = new TreeMap<>(trees.params());
    params.putIfAbsent("seed", settings.get(Options.SEED));
    if (settings.get(Options.WORKER_GPUS) > 0 && XgBoostCuda.isBuiltIn()) {
      params.put("device", "cuda");
    }
    // So that a round samples the same way whichever group does it.
    params.put("seed_per_iteration", true);
    settings.find(Options.LEARNING_RATE).ifPresent(rate -> params.putIfAbsent("eta", rate));
    config =
        new BoostingSession.Config(
            params,
            schema.columns().stream().map(column -> column.categorical() ? "c" : "q").toList(),
            Ports.of(Hosts.ownName(), settings),
            duty.schedule().epochs(),
            settings.get(Options.PROGRESS_TIMEOUT),
            shop.monitor());
  }

  @Override
  public void onMessage(Link hub, AggregatorMessage message, byte[] bytes) {
    if (message instanceof AggregatorMessage.Group group) {
      leaveGroup();
      peers.keepTo(group.members());
      shop.monitor().markBusy();
      try {
        session =
            new BoostingSession(
                config,
                group,
                hub,
                Matrices.of(
                    Iterables.concat(Lists.transform(duty.lanes(), shop::scan)), trees.features()),
                bytes);
      } catch (XGBoostError e) {
        throw XgBoostErrors.unchecked(e);
      }
    }
  }

  @Override
  public void onTick() {
    peers.onTick();
  }

  @Override
  public void close() {
    peers.keepTo(List.of());
    leaveGroup();
  }

  private void leaveGroup() {
    if (session != null) {
      session.leave();
    }
  }
}
