package io.weft.ps.server;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.weft.api.Table;
import io.weft.core.control.Assignment;
import io.weft.core.net.Link;
import io.weft.core.settings.Settings;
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
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A server that only answers pulls, from its shard of a saved model. A job that scores has such
 * servers if the model is too large for a worker. Its lifecycle and its thread come from {@link
 * Server}.
 */
public final class ReadOnlyServer extends Server {
  /** A job's saved models, by name. Calls may block. */
  public interface Models {
    List<Table> tablesOf(String model);

    void fill(String model, Shard shard, ProgressCallback onProgress) throws IOException;
  }

  private static final Settings NO_OPTIONS = new Settings(Map.of());

  private final Models models;
  private final TaskThreads threads;

  public ReadOnlyServer(
      Models models, TaskThreads threads, Background background, Reporter reporter) {
    super(background, reporter);
    this.models = models;
    this.threads = threads;
  }

  @Override
  protected Generation load(Assignment.Serve serve, ProgressCallback onProgress)
      throws IOException {
    String name = requireNonNull(serve.checkpoint());
    // A summed table has no optimizer's state.
    List<Table> tables =
        models.tablesOf(name).stream()
            .map(table -> table.withUpdate(Table.Update.SUMMED).withInitialRange(0))
            .toList();
    Shard shard =
        new Shard(
            tables,
            Partitions.ofServer(serve.index(), serve.count()),
            new LearningSettings(NO_OPTIONS, 1),
            threads);
    models.fill(name, shard, onProgress);
    TrainingPosition start =
        new TrainingPosition(
            Collections.nCopies(serve.schedule().lanes(), 0L), 0, List.of(), List.of());
    LiveShard live =
        new LiveShard(
            shard,
            new LaneCursors(serve.schedule(), start, false),
            NO_OPTIONS,
            serve.index(),
            meter);
    return new Loaded(serve.schedule(), start, new RequestHandler(serve.generation(), live));
  }

  @Override
  protected void refuse(Link link) {
    RequestHandler.refuse(link);
  }

  private record Loaded(Schedule schedule, TrainingPosition position, RequestHandler requests)
      implements Generation {
    @Override
    public void onCut(Assignment.@Nullable Cut cut) {}

    @Override
    public void onTick() {}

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
      requests.answerDue();
    }

    @Override
    public boolean isFinished() {
      return false;
    }
  }
}
