package io.weft.engine.gradient;

import io.weft.core.control.Assignment;
import io.weft.core.task.ProgressMonitor;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.client.ServerClient;
import io.weft.ps.protocol.BatchGradient;
import io.weft.ps.table.Parameters;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a worker in session with the servers for as long as its orders stand. Claiming again is
 * always safe, so that is the answer to a closed link and a refusal alike.
 */
final class ServerConnection implements Activity {
  private static final Duration REDIAL_PAUSE = Duration.ofMillis(200);

  /** The work that is done over the connection. */
  interface User {
    /** A session has begun. Whatever was under way in an earlier one is void. */
    void onClaimed(long[] cursors);

    void onExchanged();
  }

  private final WorkerContext shop;
  private final Assignment.Servers servers;
  private final long term;
  private final int[] lanes;
  private final User user;
  private final ProgressMonitor monitor;
  private final Session session = new Session();

  private @Nullable ServerClient client;
  private boolean claimed;
  private long brokenAt;

  ServerConnection(
      WorkerContext shop, Assignment.Servers servers, long term, int[] lanes, User user) {
    this.shop = shop;
    this.servers = servers;
    this.term = term;
    this.lanes = lanes;
    this.user = user;
    this.monitor = shop.monitor();
  }

  Activity open() {
    // A healthy server answers a claim at once, so a worker that gets no answer counts as stuck.
    monitor.markBusy();
    dial();
    return this;
  }

  long furthest(int index) {
    return Objects.requireNonNull(client).furthest(index);
  }

  void exchange(List<BatchGradient> pushes, @Nullable Parameters pull, long step) {
    Objects.requireNonNull(client).exchange(pushes, pull, step);
  }

  @Override
  public void onTick() {
    if (client == null && monitor.nowMillis() - brokenAt >= REDIAL_PAUSE.toMillis()) {
      dial();
    }
  }

  @Override
  public void close() {
    if (client != null) {
      client.close();
    }
    monitor.markIdle();
  }

  private void dial() {
    client = new ServerClient(shop.dialer(), servers, shop.model().tables(), term, lanes, session);
  }

  private final class Session implements ServerClient.Listener {
    @Override
    public void onClaimed(long[] cursors) {
      claimed = true;
      work(() -> user.onClaimed(cursors));
    }

    @Override
    public void onExchanged() {
      work(user::onExchanged);
    }

    @Override
    public void onBroken() {
      if (claimed) {
        monitor.markBusy();
      }
      claimed = false;
      client = null;
      brokenAt = monitor.nowMillis();
    }

    private void work(Runnable work) {
      monitor.markBusy();
      work.run();
      monitor.markIdle();
    }
  }
}
