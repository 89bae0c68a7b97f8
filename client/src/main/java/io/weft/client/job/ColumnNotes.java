package io.weft.client.job;

import io.weft.data.plan.InputPlan;
import io.weft.data.schema.InputExcerpt;
import java.util.ArrayList;
import java.util.List;

/** Tells the user each column's role, and what was decided about a column without being asked. */
final class ColumnNotes {
  private ColumnNotes() {}

  static List<String> of(InputPlan plan, List<String> ignored) {
    List<String> notes = new ArrayList<>(List.of(plan.schema().describe()));
    for (String key : plan.unusedFolders()) {
      if (!ignored.contains(key)) {
        notes.add(
            "The folders' key %s is not a feature, unless --categorical names it.".formatted(key));
      }
    }
    for (String name : plan.layout().ambiguousDates()) {
      notes.add(
          "Column %s is a category, since its dates may have the day or the month first. To make it a time, write them as 2024-02-29."
              .formatted(InputExcerpt.name(name)));
    }
    if (!plan.layout().leftOut().isEmpty()) {
      notes.add(
          "Left out, as a writer's bookkeeping or as nested too deeply: %s."
              .formatted(InputExcerpt.names(plan.layout().leftOut(), 8)));
    }
    return notes;
  }
}
