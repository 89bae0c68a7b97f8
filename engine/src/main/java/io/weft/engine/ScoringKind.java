package io.weft.engine;

import io.weft.api.Table;
import io.weft.core.features.Encoding;
import io.weft.core.settings.Options;
import io.weft.core.task.Background;
import io.weft.core.task.ProgressCallback;
import io.weft.core.task.Server;
import io.weft.core.task.TaskThreads;
import io.weft.engine.model.ModelSource;
import io.weft.engine.model.ShardImport;
import io.weft.ps.server.ReadOnlyServer;
import io.weft.ps.table.Shard;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A kind of job that only uses saved models. It has servers only for those that are too large for a
 * worker.
 */
sealed interface ScoringKind extends BuiltInKind permits PredictionKind, EvaluationKind {
  @Override
  default Server server(
      TaskFactory factory,
      @Nullable Encoding encoding,
      String host,
      Background background,
      Server.Reporter reporter) {
    return new ReadOnlyServer(
        new ServedModels(factory),
        new TaskThreads(factory.settings().get(Options.SERVER_CORES)),
        background,
        reporter);
  }

  /** A model that no server holds is memory-mapped, and so lies outside the heap. */
  @Override
  default boolean usesNativeMemory() {
    return true;
  }

  @Override
  default boolean hasParameterServers() {
    return true;
  }

  /** The job's saved models, as its servers read them. */
  record ServedModels(TaskFactory factory) implements ReadOnlyServer.Models {
    @Override
    public List<Table> tablesOf(String model) {
      return Learners.load(
              factory.savedModel(model).card(), 1, 0, TaskFactory.class.getClassLoader())
          .tables();
    }

    @Override
    public void fill(String model, Shard shard, ProgressCallback onProgress) throws IOException {
      ModelSource source = factory.savedModel(model);
      new ShardImport(source, source.card(), shard.tables(), shard, onProgress).readAsSaved();
    }
  }
}
