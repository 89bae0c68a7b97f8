package io.weft.engine;

import io.weft.core.features.Encoding;
import io.weft.core.net.Dialer;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.task.ProgressMonitor;
import io.weft.data.schema.Schema;
import io.weft.engine.input.Input;
import io.weft.engine.model.ModelCard;
import io.weft.engine.model.ModelExport;
import io.weft.engine.worker.WorkerContext;
import io.weft.models.Model;
import java.util.List;

/** Makes the context of a worker that trains on LibSVM rows and never exports its model. */
final class TestContexts {
  private TestContexts() {}

  static WorkerContext of(
      Settings settings, Model model, Input input, Dialer dialer, ProgressMonitor monitor) {
    Encoding encoding =
        new Encoding(List.of(), Encoding.Scale.NONE, 1, 1, List.of(), List.of(), null);
    ModelCard card =
        ModelCard.draft(
            settings.with(Options.MODEL, "test"),
            model,
            TrainingKind.methodOf(model.learner()),
            Schema.LIBSVM,
            encoding,
            List.of(),
            null);
    ModelExport export = new ModelExport(card, model.tables(), null, 0, () -> {});
    return new WorkerContext(settings, model, input, dialer, monitor, export);
  }
}
