package io.weft.engine.worker;

import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import java.io.IOException;
import java.util.function.Consumer;

/** A worker's part in one way of training. For the worker's thread; calls may block. */
public interface TrainingStrategy {
  Activity train(WorkerContext context, Assignment.Train train, long term);

  Activity validate(
      WorkerContext context, Assignment.Validate validate, long term, Consumer<PassResult> onDone)
      throws IOException;

  /** Writes a model folder, and returns the model's SHA-256. */
  String export(WorkerContext context, Assignment.Export export) throws IOException;
}
