package io.weft.engine;

import com.google.common.collect.Lists;
import com.google.common.primitives.Floats;
import io.weft.api.Table;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.features.Recipe;
import io.weft.core.job.JobType;
import io.weft.core.settings.Settings;
import io.weft.core.task.Server;
import io.weft.core.training.LearningSettings;
import io.weft.data.schema.KeyScheme;
import io.weft.engine.gradient.GradientTraining;
import io.weft.engine.gradient.GradientValidation;
import io.weft.engine.input.Encoder;
import io.weft.engine.input.FeatureKeys;
import io.weft.engine.input.SparseScaling;
import io.weft.engine.model.SavedModel;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.protocol.ConsistencyMode;
import io.weft.ps.server.ParameterServer;
import io.weft.ps.table.Shard;
import java.io.IOException;
import java.util.List;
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
        schedule -> LearningSettings.of(context.settings(), schedule, context.encoding()),
        startsAfresh()
            ? shard -> startNearTheLabels(shard, context)
            : shard -> fill(shard, context),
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
  public boolean hasParameterServers() {
    return true;
  }

  @Override
  boolean mustRepeatExactly(Settings settings) {
    return ConsistencyMode.of(settings) == ConsistencyMode.SYNC;
  }

  /**
   * Starts a built-in model at the best constant, and a regression at its recipe's line. Otherwise
   * every common feature would first learn a part of that, which rare and unseen ones then lack.
   */
  private void startNearTheLabels(Shard shard, ServerContext context) {
    Recipe recipe = context.encoding().recipe();
    if (recipe == null) {
      return;
    }
    List<String> tables = Lists.transform(context.model().tables(), Table::name);
    int linear = tables.indexOf("weights");
    // A perceptron has no linear part, and its last table is the bias of its scores.
    if (!recipe.bias().isEmpty() && (linear >= 0 || recipe.slopes().isEmpty())) {
      shard.set(
          linear >= 0 ? tables.indexOf("bias") : tables.size() - 1,
          0,
          Floats.toArray(recipe.bias()));
    }
    long[] keys = FeatureKeys.ofValues(training.rules().columns(), KeyScheme.NAME);
    for (int field = 0; linear >= 0 && field < recipe.slopes().size(); field++) {
      if (recipe.slopes().get(field) != 0) {
        shard.set(linear, keys[field], new float[] {recipe.slopes().get(field).floatValue()});
      }
    }
  }

  private static void fill(Shard shard, ServerContext context) throws IOException {
    SavedModel saved = context.saved().get();
    SparseScaling scaling = SparseScaling.ofSavedWeights(saved.card().schema(), context.encoding());
    SavedModel.RowSink sink =
        (table, key, row) -> {
          scaling.toTrained(context.model().tables().get(table), key, row);
          shard.set(table, key, row);
          context.background().monitor().markProgress();
        };
    saved.forEachRow(context.model(), sink);
  }
}
