package io.weft.am.coordinator;

import io.weft.core.control.Duty;
import io.weft.core.control.Encoding;
import io.weft.core.control.PassResult;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One worker writes the model from the last checkpoint. Each try has a folder of its own, so a
 * worker that was given up and writes on disturbs nothing.
 */
final class Exporting implements Phase {
  private record Try(Task worker, long incarnation) {}

  private final Parts parts;
  private final Census census;
  private final CheckpointRef checkpoint;
  private final @Nullable Map<String, Number> validation;
  private @Nullable Try present;

  Exporting(
      Parts parts,
      Census census,
      CheckpointRef checkpoint,
      @Nullable Map<String, Number> validation) {
    this.parts = parts;
    this.census = census;
    this.checkpoint = checkpoint;
    this.validation = validation;
  }

  @Override
  public Phase advance() {
    if (present != null && present.worker().incarnation() != present.incarnation()) {
      present = null;
      parts.output().forget();
    }
    if (present == null) {
      present =
          parts.crew().members().stream()
              .findFirst()
              .map(worker -> new Try(worker, worker.incarnation()))
              .orElse(null);
    }
    parts.output().maybeRequest();
    String folder = parts.output().path();
    if (present != null
        && folder != null
        && Crew.resultOf(present.worker()) instanceof PassResult.Exported exported) {
      return new Succeeded(
          new Product.Model(folder),
          exported.sha256(),
          validation,
          checkpoint.rowsPerEpoch(),
          census.badRows());
    }
    return this;
  }

  @Override
  public Duty dutyOf(Task worker) {
    String folder = parts.output().path();
    return present != null && present.worker().equals(worker) && folder != null
        ? new Duty.Export(checkpoint.path(), folder)
        : new Duty.Idle();
  }

  @Override
  public Encoding encoding() {
    return census.encoding();
  }

  @Override
  public String activity() {
    return "writing the model";
  }
}
