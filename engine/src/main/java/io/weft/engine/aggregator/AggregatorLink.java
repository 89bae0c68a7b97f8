package io.weft.engine.aggregator;

import io.netty.buffer.ByteBuf;
import io.weft.core.control.Assignment;
import io.weft.core.net.Link;
import io.weft.core.training.LaneRowCounts;
import io.weft.engine.worker.RedialingActivity;
import io.weft.engine.worker.WorkerContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a worker joined to the aggregator for as long as its orders stand. A healthy aggregator can
 * be reached at once, so the worker counts as busy until a link opens, and is given up if that
 * takes too long. For the worker's thread.
 */
public abstract class AggregatorLink extends RedialingActivity implements Link.Listener {
  protected final Assignment.Train train;
  protected final WorkerContext context;

  private @Nullable Link link;

  protected AggregatorLink(WorkerContext context, Assignment.Train train, long term) {
    super(context.monitor(), train.servers(), term);
    this.context = context;
    this.train = train;
  }

  protected abstract void onMessage(Link aggregator, AggregatorMessage message, byte[] bytes);

  @Override
  protected void dial() {
    link = context.dialer().dial(servers.addresses().get(0), this);
  }

  @Override
  public void close() {
    Link old = link;
    link = null;
    if (old != null) {
      old.close();
    }
  }

  @Override
  public void onOpen(Link opened) {
    if (opened.equals(link)) {
      context.monitor().markIdle();
      List<Integer> lanes = LaneRowCounts.numbers(train.lanes());
      long rows = train.lanes().stream().mapToLong(LaneRowCounts::trainingRows).sum();
      new AggregatorMessage.Join(
              servers.generation(), term, lanes, rows, context.monitor().address())
          .sendOn(opened, new byte[0]);
    }
  }

  @Override
  public void onFrame(Link from, ByteBuf frame) {
    if (from.equals(link)) {
      onAnswered();
      AggregatorMessage.Received received = AggregatorMessage.read(frame);
      onMessage(from, received.message(), received.bytes());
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
