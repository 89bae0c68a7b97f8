package io.weft.engine.gradient;

import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.engine.model.ModelExport;
import io.weft.engine.worker.Activity;
import io.weft.engine.worker.TrainingStrategy;
import io.weft.engine.worker.WorkerContext;
import java.io.IOException;
import java.util.function.Consumer;

/** Training on the parameter servers. */
public record GradientStrategy(WorkerContext shop, ModelExport export) implements TrainingStrategy {
  @Override
  public Activity train(Assignment.Train duty, long term) {
    return new GradientTraining(shop, duty, term).connection().open();
  }

  @Override
  public Activity validate(Assignment.Validate duty, long term, Consumer<PassResult> onDone) {
    return new GradientValidation(shop, duty, term, onDone).connection().open();
  }

  @Override
  public String export(Assignment.Export duty) throws IOException {
    return export.fromServers(duty.checkpoint(), duty.folder());
  }
}
