package io.weft.engine.gradient;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import io.weft.api.Table;
import io.weft.core.control.Assignment;
import io.weft.core.net.Dialer;
import io.weft.core.task.ProgressMonitor;
import io.weft.engine.worker.RedialingActivity;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.client.ServerClient;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Work that is done in a session with the parameter servers. After a closed link or a refusal it
 * starts another session. A healthy server answers a claim at once, so a worker without a session
 * counts as busy, and is given up if that lasts too long. For the worker's thread.
 */
abstract class ServerConnection extends RedialingActivity implements ServerClient.Listener {
  private final Dialer dialer;
  private final List<Table> tables;
  private final int[] claimedLanes;
  private @Nullable ServerClient client;

  ServerConnection(
      WorkerContext context, Assignment.Servers servers, long term, List<Integer> lanes) {
    this(context.dialer(), context.tables(), context.monitor(), servers, term, lanes);
  }

  ServerConnection(
      Dialer dialer,
      List<Table> tables,
      ProgressMonitor monitor,
      Assignment.Servers servers,
      long term,
      List<Integer> lanes) {
    super(monitor, servers, term);
    this.dialer = dialer;
    this.tables = tables;
    this.claimedLanes = Ints.toArray(lanes);
  }

  /**
   * A session has begun, with the lanes at these cursors. Requests of an earlier session will never
   * be answered.
   */
  abstract void resume(long[] cursors);

  /** The oldest exchange has been answered. */
  abstract void onWeights();

  final ServerClient client() {
    return requireNonNull(client);
  }

  @Override
  protected final void dial() {
    client = new ServerClient(dialer, servers, tables, term, claimedLanes, this);
  }

  @Override
  public final void onClaimed(long[] cursors) {
    onAnswered();
    monitor.markBusy();
    resume(cursors);
    monitor.markIdle();
  }

  @Override
  public final void onExchanged() {
    monitor.markBusy();
    onWeights();
    monitor.markIdle();
  }

  @Override
  public final void onBroken(String why) {
    // Only the loss of a working session starts the progress timeout. A failed redial must not
    // restart it.
    if (isAnswered()) {
      monitor.markBusy();
    }
    onLost(why);
  }

  @Override
  public void close() {
    client().close();
  }
}
