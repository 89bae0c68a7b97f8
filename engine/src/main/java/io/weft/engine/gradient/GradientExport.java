package io.weft.engine.gradient;

import static java.util.Objects.requireNonNull;

import io.weft.core.control.Assignment;
import io.weft.engine.input.SparseScaling;
import io.weft.engine.model.ModelExport;
import io.weft.engine.validation.ColumnImportance;
import io.weft.engine.worker.StagedWrites;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.table.Parameters;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Makes a model of the parts that the servers have written. All else that it needs it pulls from
 * them: the dense tables, and the rows for the columns' importance or, in LibSVM, for the centres.
 */
public final class GradientExport extends ServerConnection {
  private final ModelExport export;
  private final Assignment.Export assignment;
  private final Consumer<String> onDone;
  private final ColumnImportance importance;
  private final Parameters weights;

  /** {@code onDone} takes the model's SHA-256. */
  public GradientExport(
      WorkerContext context, Assignment.Export assignment, long term, Consumer<String> onDone) {
    super(context, requireNonNull(assignment.servers()), term, List.of());
    this.export = context.export();
    this.assignment = assignment;
    this.onDone = onDone;
    importance = new ColumnImportance(context, assignment.sample());
    weights = context.newParameters().useKeys(importance.keys());
    Arrays.stream(
            SparseScaling.ofSavedWeights(export.card().schema(), export.card().encoding())
                .centredKeys())
        .forEach(weights.keys()::add);
  }

  @Override
  void resume(long[] cursors) {
    client().exchange(List.of(), List.of(weights), WireFormat.AS_SAVED);
  }

  @Override
  void onWeights() {
    close();
    Map<String, Double> shares = importance.measure(weights);
    StagedWrites.attempt(
            export.disk(), assignment.folder(), () -> export.fromParts(assignment, weights, shares))
        .ifPresent(onDone);
  }
}
