package io.weft.engine.export;

import com.google.common.base.Ascii;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.models.Model;
import java.util.List;
import java.util.Map;

/** What {@code model.json} holds. The components' names are part of the stored format. */
record ModelCard(
    int version,
    String model,
    Map<String, String> params,
    String target,
    long seed,
    List<TableCard> tables,
    String sha256) {

  static final int VERSION = 1;

  record TableCard(String name, boolean sparse, int width, float initialRange) {}

  static ModelCard of(Settings settings, Model model, String sha256) {
    return new ModelCard(
        VERSION,
        settings.get(Options.MODEL),
        settings.pairs(Options.PARAM),
        Ascii.toLowerCase(model.trainer().target().name()),
        settings.get(Options.SEED),
        model.tables().stream()
            .map(t -> new TableCard(t.name(), t.isSparse(), t.width(), t.initialRange()))
            .toList(),
        sha256);
  }
}
