package io.weft.engine.aggregator;

import io.netty.buffer.ByteBuf;
import io.weft.core.control.Assignment;
import io.weft.core.net.Link;
import io.weft.core.training.LaneRowCounts;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.RedialingActivity;
import io.weft.engine.worker.WorkerContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a worker joined to the aggregator for as long as its orders stand. A healthy aggregator can
 * be reached at once, so the worker counts as busy until a link opens. For the worker's thread.
 */
public final class AggregatorLink extends RedialingActivity implements Link.Listener {
  /** The work that is done over the link. */
  public interface User extends Activity {
    void onMessage(Link aggregator, AggregatorMessage message, byte[] bytes);
  }

  private final List<LaneRowCounts> lanes;
  private final User user;
  private @Nullable Link link;

  public AggregatorLink(WorkerContext context, Assignment.Train train, long term, User user) {
    super(context, train.servers(), term);
    this.lanes = train.lanes();
    this.user = user;
  }

  @Override
  protected void dial() {
    link = context.dialer().dial(servers.addresses().get(0), this);
  }

  @Override
  public void onTick() {
    super.onTick();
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
  }

  @Override
  public void onOpen(Link opened) {
    if (opened.equals(link)) {
      context.monitor().markIdle();
      long rows = lanes.stream().mapToLong(LaneRowCounts::trainingRows).sum();
      new AggregatorMessage.Join(
              servers.generation(),
              term,
              LaneRowCounts.numbers(lanes),
              rows,
              context.monitor().address())
          .sendOn(opened, new byte[0]);
    }
  }

  @Override
  public void onFrame(Link from, ByteBuf frame) {
    if (from.equals(link)) {
      onAnswered();
      AggregatorMessage.Received received = AggregatorMessage.read(frame);
      user.onMessage(from, received.message(), received.bytes());
    }
  }

  @Override
  public void onClose(Link closed) {
    if (closed.equals(link)) {
      link = null;
      onLost("the link to the aggregator closed, or did not open");
    }
  }
}
