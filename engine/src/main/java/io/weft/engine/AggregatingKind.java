package io.weft.engine;

import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.job.JobType;
import io.weft.engine.aggregator.AggregatorState;
import io.weft.engine.input.Encoder;
import io.weft.engine.validation.ColumnImportance;
import io.weft.engine.validation.ValidationPass;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.StagedWrites;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.table.Parameters;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A kind of job that trains in rounds, and whose finished model is the state in an aggregator's
 * checkpoint.
 */
abstract class AggregatingKind extends TrainingKind {
  /**
   * The weights last loaded for validation. They are kept because a worker may be given more lanes
   * to validate with the same checkpoint.
   */
  private record Loaded(String checkpoint, Parameters weights) {}

  private @Nullable Loaded loaded;

  AggregatingKind(JobType.Training training, Encoder.Style style) {
    super(training, style);
  }

  /** Readies the learner to predict from the last state, and returns the weights to give it. */
  abstract Parameters finish(WorkerContext context, AggregatorState state);

  /** Writes the model folder from the last state, and returns the model's SHA-256. */
  abstract String write(
      WorkerContext context,
      Assignment.Export export,
      AggregatorState state,
      Parameters weights,
      Map<String, Double> importance)
      throws IOException;

  @Override
  public final Activity export(
      WorkerContext context, Assignment.Export export, long term, Consumer<String> onDone) {
    StagedWrites.attempt(
            context.export().disk(),
            export.folder(),
            () -> {
              AggregatorState state = stateIn(context, export.checkpoint());
              Parameters weights = finish(context, state);
              return write(
                  context,
                  export,
                  state,
                  weights,
                  new ColumnImportance(context, export.sample()).measure(weights));
            })
        .ifPresent(onDone);
    return Activity.NONE;
  }

  @Override
  public final Activity validate(
      WorkerContext context, Assignment.Validate validate, long term, Consumer<PassResult> onDone)
      throws IOException {
    String checkpoint = validate.checkpoint();
    if (loaded == null || !loaded.checkpoint().equals(checkpoint)) {
      loaded = new Loaded(checkpoint, finish(context, stateIn(context, checkpoint)));
    }
    Parameters weights = loaded.weights();
    onDone.accept(new ValidationPass(context, validate, term).scoreAll(batch -> weights));
    return Activity.NONE;
  }

  private static AggregatorState stateIn(WorkerContext context, String checkpoint)
      throws IOException {
    return AggregatorState.read(context.export().disk(), checkpoint, 0);
  }
}
