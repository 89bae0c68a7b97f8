package io.weft.engine.aggregator;

import io.netty.buffer.ByteBuf;
import io.weft.core.control.Assignment;
import io.weft.core.net.Link;
import io.weft.core.training.LaneRowCounts;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.WorkerContext;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Keeps a worker joined to the hub for as long as its orders stand. On the worker's thread. */
public final class AggregatorLink implements Activity, Link.Listener {
  private static final Duration REDIAL_PAUSE = Duration.ofMillis(200);

  /** The work that is done over the link. */
  public interface User extends Activity {
    void onMessage(Link hub, AggregatorMessage message, byte[] bytes);
  }

  private final WorkerContext shop;
  private final Assignment.Train duty;
  private final long term;
  private final User user;
  private @Nullable Link link;
  private long closedAt;

  private AggregatorLink(WorkerContext shop, Assignment.Train duty, long term, User user) {
    this.shop = shop;
    this.duty = duty;
    this.term = term;
    this.user = user;
  }

  public static Activity open(WorkerContext shop, Assignment.Train duty, long term, User user) {
    AggregatorLink opened = new AggregatorLink(shop, duty, term, user);
    // A healthy hub can be reached at once, so a worker that cannot counts as stuck.
    shop.monitor().markBusy();
    opened.dial();
    return opened;
  }

  @Override
  public void onTick() {
    if (link == null && shop.monitor().nowMillis() - closedAt >= REDIAL_PAUSE.toMillis()) {
      dial();
    }
    user.onTick();
  }

  @Override
  public void close() {
    Link old = link;
    link = null;
    if (old != null) {
      old.close();
    }
    user.close();
    shop.monitor().markIdle();
  }

  @Override
  public void onOpen(Link opened) {
    if (opened.equals(link)) {
      shop.monitor().markIdle();
      new AggregatorMessage.Join(
              duty.servers().generation(),
              term,
              duty.lanes().stream().map(LaneRowCounts::lane).toList(),
              duty.lanes().stream().mapToLong(LaneRowCounts::trainingRows).sum(),
              shop.monitor().address())
          .sendOn(opened, new byte[0]);
    }
  }

  @Override
  public void onFrame(Link from, ByteBuf frame) {
    if (from.equals(link)) {
      AggregatorMessage.Received received = AggregatorMessage.read(frame);
      user.onMessage(from, received.message(), received.bytes());
    }
  }

  @Override
  public void onClose(Link closed) {
    if (closed.equals(link)) {
      link = null;
      closedAt = shop.monitor().nowMillis();
    }
  }

  private void dial() {
    link = shop.dialer().dial(duty.servers().addresses().get(0), this);
  }
}
