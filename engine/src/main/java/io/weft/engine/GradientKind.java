package io.weft.engine;

import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.job.JobType;
import io.weft.core.settings.Settings;
import io.weft.core.task.Server;
import io.weft.engine.gradient.GradientTraining;
import io.weft.engine.gradient.GradientValidation;
import io.weft.engine.input.Encoder;
import io.weft.engine.model.SavedModel;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.protocol.ConsistencyMode;
import io.weft.ps.server.ParameterServer;
import io.weft.ps.table.Shard;
import java.io.IOException;
import java.util.function.Consumer;

/** Workers send gradients to parameter servers, which hold the weights. */
final class GradientKind extends TrainingKind {
  GradientKind(JobType.Training training) {
    super(training, Encoder.Style.STANDARDISED);
  }

  @Override
  public Server server(ServerContext context) {
    return new ParameterServer(
        context.model().tables(),
        context.settings(),
        startsAfresh() ? shard -> {} : shard -> fill(shard, context),
        context.background(),
        context.reporter());
  }

  @Override
  public Activity train(WorkerContext context, Assignment.Train train, long term) {
    return new GradientTraining(context, train, term).open();
  }

  @Override
  public Activity validate(
      WorkerContext context, Assignment.Validate validate, long term, Consumer<PassResult> onDone) {
    return new GradientValidation(context, validate, term, onDone).open();
  }

  @Override
  public String export(WorkerContext context, Assignment.Export export) throws IOException {
    return context.export().fromServers(export.checkpoint(), export.folder());
  }

  @Override
  boolean mustRepeatExactly(Settings settings) {
    return ConsistencyMode.of(settings) == ConsistencyMode.SYNC;
  }

  private static void fill(Shard shard, ServerContext context) throws IOException {
    SavedModel.RowSink sink =
        (table, key, row) -> {
          shard.set(table, key, row);
          context.background().monitor().markProgress();
        };
    context.saved().get().forEachRow(context.model(), sink);
  }
}
