package io.weft.engine.gradient;

import static java.util.Objects.requireNonNull;

import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.engine.input.LaneBatch;
import io.weft.engine.validation.ValidationPass;
import io.weft.engine.worker.WorkerContext;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.table.Parameters;
import java.util.List;
import java.util.function.Consumer;

/** Scores a worker's validation lanes against the servers' model, which stands still meanwhile. */
public final class GradientValidation extends ServerConnection {
  private final ValidationPass pass;
  private final Consumer<PassResult> onDone;

  private final Parameters weights;

  public GradientValidation(
      WorkerContext context,
      Assignment.Validate assignment,
      long term,
      Consumer<PassResult> onDone) {
    super(context, requireNonNull(assignment.servers()), term, List.of());
    this.pass = new ValidationPass(context, assignment, term);
    this.onDone = onDone;
    this.weights = context.newParameters();
  }

  @Override
  void resume(long[] cursors) {
    fetchNext();
  }

  @Override
  void onWeights() {
    pass.score(weights);
    fetchNext();
  }

  private void fetchNext() {
    LaneBatch batch = pass.next();
    if (batch == null) {
      onDone.accept(pass.result());
    } else {
      client().exchange(List.of(), List.of(weights.useKeys(batch.keys())), WireFormat.AS_SAVED);
    }
  }
}
