package io.weft.ps.server;

import io.netty.buffer.ByteBuf;
import io.weft.api.Table;
import io.weft.core.FatalException;
import io.weft.core.control.Assignment;
import io.weft.core.net.Link;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.storage.ModelPart;
import io.weft.core.task.Background;
import io.weft.core.task.ProgressCallback;
import io.weft.core.task.Server;
import io.weft.core.task.TaskThreads;
import io.weft.core.training.LearningSettings;
import io.weft.core.training.Schedule;
import io.weft.core.training.TrainingPosition;
import io.weft.ps.keys.Partitions;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.table.Shard;
import io.weft.ps.table.SnapshotReader;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The server of a job that trains by gradient descent. It holds one shard of the model's tables,
 * applies the workers' gradients to it, and answers with weights. Servers have no links to each
 * other.
 *
 * <p>Its lifecycle and its thread come from {@link Server}. In each generation a {@link
 * RequestHandler} reads the workers' frames, a {@link LiveShard} applies each batch exactly once,
 * and a {@link CheckpointBarrier} makes the servers take their snapshots at the same batches.
 */
public final class ParameterServer extends Server {
  /** Gives a shard the weights that a job without a checkpoint starts from. It may block. */
  public interface Start {
    void fill(Shard shard, Schedule schedule, ProgressCallback onProgress) throws IOException;
  }

  /** Writes a shard's part of the finished model. It may block. */
  public interface Export {
    ModelPart write(
        Shard shard, Assignment.Serve server, String folder, ProgressCallback onProgress)
        throws IOException;
  }

  private final List<Table> tables;
  private final Settings settings;
  private final Function<Schedule, LearningSettings> learning;
  private final Start start;
  private final Export export;
  private final TaskThreads threads;

  public ParameterServer(
      List<Table> tables,
      Settings settings,
      Function<Schedule, LearningSettings> learning,
      Start start,
      Export export,
      Background background,
      Reporter reporter) {
    super(background, reporter);
    this.tables = tables;
    this.settings = settings;
    this.start = start;
    this.export = export;
    this.learning = learning;
    this.threads = new TaskThreads(settings.get(Options.SERVER_CORES));
  }

  @Override
  protected Generation load(Assignment.Serve serve, ProgressCallback onProgress)
      throws IOException {
    Partitions partitions = Partitions.ofServer(serve.index(), serve.count());
    Shard shard = new Shard(tables, partitions, learning.apply(serve.schedule()), threads);
    TrainingPosition position =
        new TrainingPosition(
            Collections.nCopies(serve.schedule().lanes(), 0L), 0, List.of(), List.of());
    try {
      if (serve.checkpoint() == null) {
        start.fill(shard, serve.schedule(), onProgress);
      } else {
        position =
            background
                .disk()
                .read(serve.checkpoint(), shard::needs, in -> shard.load(in, onProgress));
      }
    } catch (SnapshotReader.MismatchException e) {
      throw new FatalException(
          "%s cannot be resumed: %s. Use --overwrite to start afresh."
              .formatted(serve.checkpoint(), e.getMessage()));
    }
    LaneCursors applied =
        new LaneCursors(serve.schedule(), position, settings.get(Options.PATIENCE) > 0);
    LiveShard model = new LiveShard(shard, applied, settings, serve.index(), meter);
    return new Live(
        serve,
        export,
        model,
        new RequestHandler(serve.generation(), model),
        new CheckpointBarrier(model, attempt, background.monitor()));
  }

  @Override
  protected void refuse(Link link) {
    RequestHandler.refuse(link);
  }

  private record Live(
      Assignment.Serve serve,
      Export writer,
      LiveShard model,
      RequestHandler requests,
      CheckpointBarrier barrier)
      implements Generation {
    @Override
    public Schedule schedule() {
      return serve.schedule();
    }

    @Override
    public ModelPart export(String folder, ProgressCallback onProgress) throws IOException {
      return writer.write(model.shard, serve, folder, onProgress);
    }

    @Override
    public void onCut(Assignment.@Nullable Cut cut) {
      barrier.onOrders(cut);
    }

    @Override
    public void onTick() {
      barrier.onTick();
    }

    @Override
    public void onFrame(Link link, ByteBuf frame) {
      WireFormat.read(frame, in -> requests.onRequest(link, in));
    }

    @Override
    public void onClose(Link link) {
      requests.onClose(link);
    }

    @Override
    public void applyDue() {
      model.advance();
      barrier.maybeSnapshot();
      model.advance();
      requests.answerDue();
    }

    @Override
    public boolean isFinished() {
      return model.applied.isFinished();
    }

    @Override
    public int endedEpoch() {
      return model.applied.endedEpoch();
    }

    @Override
    public TrainingPosition position() {
      return model.applied.position();
    }
  }
}
