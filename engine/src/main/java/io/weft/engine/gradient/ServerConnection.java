package io.weft.engine.gradient;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import io.weft.core.control.Assignment;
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
  private final int[] claimedLanes;
  private @Nullable ServerClient client;

  ServerConnection(
      WorkerContext context, Assignment.Servers servers, long term, List<Integer> lanes) {
    super(context, servers, term);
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
    client =
        new ServerClient(
            context.dialer(), servers, context.model().tables(), term, claimedLanes, this);
  }

  @Override
  public final void onClaimed(long[] cursors) {
    onAnswered();
    context.monitor().markBusy();
    resume(cursors);
    context.monitor().markIdle();
  }

  @Override
  public final void onExchanged() {
    context.monitor().markBusy();
    onWeights();
    context.monitor().markIdle();
  }

  @Override
  public final void onBroken(String why) {
    // Only the loss of a working session starts the progress timeout. A failed redial must not
    // restart it.
    if (isAnswered()) {
      context.monitor().markBusy();
    }
    onLost(why);
  }

  @Override
  public final void close() {
    client().close();
  }
}
