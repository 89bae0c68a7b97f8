package io.weft.ps.server;

import io.netty.buffer.ByteBuf;
import io.weft.api.Table;
import io.weft.core.FatalException;
import io.weft.core.control.Assignment;
import io.weft.core.control.ServerProgress;
import io.weft.core.control.TaskState.CutState;
import io.weft.core.control.TaskState.Stage;
import io.weft.core.net.Link;
import io.weft.core.net.Pings;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.task.ActivityMeter;
import io.weft.core.task.Background;
import io.weft.core.task.Server;
import io.weft.core.training.TrainingPosition;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.table.LearningSettings;
import io.weft.ps.table.Partitions;
import io.weft.ps.table.ServerThreads;
import io.weft.ps.table.Shard;
import io.weft.ps.table.SnapshotReader;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One parameter server. It serves nothing until the master has told it its generation and its
 * checkpoint, and then only workers of that generation. Every method is called on one thread.
 */
public final class ParameterServer implements Server {
  /** Gives a shard the weights that a job without a checkpoint starts from. It may block. */
  public interface Start {
    void fill(Shard shard) throws IOException;
  }

  private record Live(LiveShard model, RequestHandler requests, CheckpointBarrier barrier) {}

  private record State(long generation, Stage stage, @Nullable CutState cut) {}

  private static final Stage EMPTY = new Stage.Empty();
  private static final Stage SERVING = new Stage.Serving();
  private static final Stage FINISHED = new Stage.Finished();

  private final List<Table> tables;
  private final Settings settings;
  private final Start start;
  private final Background background;
  private final Reporter reporter;
  private final ActivityMeter meter;
  private final ServerThreads cores;

  /** Read by the loading thread, which gives up when it changes. */
  private volatile long generation;

  private @Nullable Live live;
  private State reported = new State(0, EMPTY, null);

  public ParameterServer(
      List<Table> tables,
      Settings settings,
      Start start,
      Background background,
      Reporter reporter) {
    this.start = start;
    this.tables = tables;
    this.settings = settings;
    this.background = background;
    this.reporter = reporter;
    this.cores = new ServerThreads(settings.get(Options.SERVER_CORES));
    this.meter = new ActivityMeter(background.monitor()::nowMillis);
  }

  @Override
  public void onOrders(Assignment assignment) {
    meter.onOrders();
    Assignment.Serve serve = assignment instanceof Assignment.Serve orders ? orders : null;
    boolean current = serve != null && serve.generation() == generation;
    if (live != null) {
      live.barrier().onOrders(serve != null && current ? serve.cut() : null);
    }
    if (serve != null && serve.generation() > generation) {
      load(serve);
    }
    settle();
  }

  @Override
  public void onTick() {
    if (live != null) {
      live.barrier().onTick();
      settle();
    }
  }

  @Override
  public void onFrame(Link link, ByteBuf frame) {
    if (Pings.answer(link, frame)) {
      return;
    }
    WireFormat.read(
        frame,
        in -> {
          byte type = in.get();
          if (in.getLong() != generation || live == null) {
            RequestHandler.refuse(link);
          } else {
            live.requests().onRequest(link, type, in.getLong(), in);
          }
        });
    settle();
  }

  @Override
  public void onClose(Link link) {
    if (live != null) {
      live.requests().onClose(link);
    }
  }

  @Override
  public @Nullable ServerProgress progress() {
    return live == null ? null : live.model().applied().progress(generation, meter);
  }

  private void load(Assignment.Serve serve) {
    generation = serve.generation();
    live = null;
    report(new State(generation, EMPTY, null));
    background.run(
        () -> restore(serve),
        model -> {
          if (generation == serve.generation()) {
            live =
                new Live(
                    model,
                    new RequestHandler(model, tables.size()),
                    new CheckpointBarrier(model, background, this::settle));
            settle();
          }
        },
        e -> {
          if (generation == serve.generation()) {
            onLoadFailed(serve, e);
          }
        });
  }

  /** On the background thread. */
  private LiveShard restore(Assignment.Serve serve) throws IOException {
    Partitions partitions = Partitions.ofServer(serve.index(), serve.count());
    Shard shard =
        new Shard(tables, partitions, LearningSettings.of(settings, serve.schedule()), cores);
    if (serve.checkpoint() == null) {
      start.fill(shard);
    }
    TrainingPosition position =
        serve.checkpoint() == null
            ? null
            : background
                .disk()
                .read(serve.checkpoint(), shard::needs, in -> shard.load(in, () -> beat(serve)));
    return new LiveShard(
        shard, new LaneCursors(serve.schedule(), position), settings, serve.index(), meter);
  }

  private void beat(Assignment.Serve serve) throws InterruptedIOException {
    if (generation != serve.generation()) {
      throw new InterruptedIOException("a newer generation has begun");
    }
    background.monitor().markProgress();
  }

  private void onLoadFailed(Assignment.Serve serve, IOException e) {
    if (e instanceof SnapshotReader.MismatchException) {
      throw new FatalException(
          "%s cannot be resumed: %s. Use --overwrite to start afresh."
              .formatted(serve.checkpoint(), e.getMessage()));
    }
    if (!(e instanceof DamagedCheckpointException)) {
      throw new UncheckedIOException(e);
    }
    report(new State(generation, new Stage.Damaged(String.valueOf(e.getMessage())), null));
  }

  /** Does all that the last event made possible. */
  private void settle() {
    if (live == null) {
      return;
    }
    live.model().advance();
    live.barrier().maybeSnapshot();
    live.model().advance();
    live.requests().answerDue();
    Stage stage = live.model().applied().isFinished() ? FINISHED : SERVING;
    report(new State(generation, stage, live.barrier().state()));
  }

  private void report(State state) {
    if (!state.equals(reported)) {
      reported = state;
      reporter.onState(state.generation(), state.stage(), state.cut());
    }
  }
}
