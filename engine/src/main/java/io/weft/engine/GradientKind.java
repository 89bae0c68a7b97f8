package io.weft.engine;

import com.google.common.collect.Lists;
import com.google.common.primitives.Floats;
import io.weft.api.Table;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.features.Recipe;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.task.Server;
import io.weft.core.training.LearningSettings;
import io.weft.data.schema.KeyScheme;
import io.weft.data.schema.Schema;
import io.weft.engine.gradient.GradientExport;
import io.weft.engine.gradient.GradientTraining;
import io.weft.engine.gradient.GradientValidation;
import io.weft.engine.input.Encoder;
import io.weft.engine.input.FeatureKeys;
import io.weft.engine.input.SparseScaling;
import io.weft.engine.model.ModelCard;
import io.weft.engine.model.ModelSource;
import io.weft.engine.model.ShardExport;
import io.weft.engine.model.ShardImport;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.protocol.ConsistencyMode;
import io.weft.ps.server.ParameterServer;
import io.weft.ps.table.Shard;
import java.util.List;
import java.util.function.Consumer;

/** Workers send gradients to parameter servers, which hold the weights. */
final class GradientKind extends TrainingKind {
  GradientKind(JobType.Training training) {
    super(training, Encoder.Style.STANDARDISED);
  }

  @Override
  public Server server(ServerContext context) {
    ModelSource saved = context.saved();
    List<Table> tables = context.model().tables();
    Settings settings = context.settings();
    ModelCard card = saved == null ? null : saved.card();
    long earlierUpdates =
        saved != null && card != null && saved.hasState(card)
            ? card.updatesOf(settings.get(Options.OPTIMIZER))
            : 0;
    // A table's values are never scaled in the saved weights, and only its rules have columns.
    SparseScaling scaling =
        training.rules().columns().isEmpty()
            ? SparseScaling.ofSavedWeights(Schema.LIBSVM, context.encoding())
            : SparseScaling.none();
    return new ParameterServer(
        tables,
        settings,
        schedule ->
            LearningSettings.of(settings, schedule, context.encoding())
                .after(card == null ? 0 : card.rows(), schedule.rows(), earlierUpdates),
        saved == null || card == null
            ? (shard, schedule, onProgress) -> startNearTheLabels(shard, context)
            : (shard, schedule, onProgress) ->
                new ShardImport(saved, card, tables, shard, onProgress)
                    .readToTrain(schedule.rowsPerUpdate(settings.get(Options.MODE))),
        (shard, server, folder, onProgress) ->
            new ShardExport(tables, shard, scaling, context.background().disk(), onProgress)
                .write(folder, server.index(), server.count()),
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
  public Activity export(
      WorkerContext context, Assignment.Export export, long term, Consumer<String> onDone) {
    return new GradientExport(context, export, term, onDone).open();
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
}
