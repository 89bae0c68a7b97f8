package io.weft.engine.gradient;

import io.weft.core.control.Duty;
import io.weft.core.control.PassResult;
import io.weft.engine.model.ModelExport;
import io.weft.engine.rows.Activity;
import io.weft.engine.rows.Method;
import io.weft.engine.rows.Workshop;
import java.io.IOException;
import java.util.function.Consumer;

/** Training on the parameter servers. */
public record GradientMethod(Workshop shop, ModelExport export) implements Method {
  @Override
  public Activity train(Duty.Train duty, long term) {
    return new Training(shop, duty, term).connection().open();
  }

  @Override
  public Activity validate(Duty.Validate duty, long term, Consumer<PassResult> onDone) {
    return new Validation(shop, duty, term, onDone).connection().open();
  }

  @Override
  public String export(Duty.Export duty) throws IOException {
    return export.fromServers(duty.checkpoint(), duty.folder());
  }
}
