package io.weft.client;

import io.weft.core.Words;
import io.weft.core.control.Recipe;
import io.weft.core.control.Work;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.data.BadInputException;
import io.weft.data.Format;
import io.weft.data.InputPlan;
import io.weft.data.Reading;
import io.weft.data.Schema;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * The rows that {@code --input} or {@code --validation} names.
 *
 * @param paths files, folders and globs, fully qualified
 */
record Input(String flag, List<Path> paths, InputPlan plan) {
  /** {@code known} is the schema that the rows must have; without one it is inferred. */
  static Input list(
      Invocation invocation,
      Option<List<String>> option,
      int lanes,
      Recipe recipe,
      Optional<Schema> known)
      throws IOException {
    Settings settings = invocation.settings();
    List<Path> paths =
        settings.get(option).stream().map(text -> invocation.qualify(option.flag(), text)).toList();
    Reading reading =
        new Reading(
            recipe.target(),
            settings.find(Options.FORMAT).map(format -> Format.valueOf(format.name())).orElse(null),
            settings.find(Options.DELIMITER).orElse(null),
            !settings.get(Options.NO_HEADER),
            settings.find(Options.LABEL).orElse(null),
            settings.find(Options.WEIGHT).orElse(null),
            settings.get(Options.CATEGORICAL),
            settings.get(Options.IGNORE),
            recipe.work() == Work.PREDICTION ? settings.get(Options.ID) : List.of());
    InputPlan plan;
    try {
      plan =
          known.isPresent()
              ? InputPlan.listAs(
                  invocation.conf(),
                  paths,
                  lanes,
                  reading,
                  known.get(),
                  recipe.work() != Work.PREDICTION)
              : InputPlan.list(invocation.conf(), paths, lanes, reading);
    } catch (BadInputException e) {
      throw CommandException.refused(option.flag() + ": " + e.getMessage());
    }
    List<String> texts =
        plan.schema().columns().stream()
            .filter(Schema.Column::categorical)
            .map(Schema.Column::name)
            .toList();
    if (recipe.work() == Work.PASSES && !texts.isEmpty()) {
      throw CommandException.refused(
          "--model %s takes numbers only, and %s has text. Leave it out with --ignore %s."
              .formatted(settings.get(Options.MODEL), option.flag(), String.join(",", texts)));
    }
    return new Input(option.flag(), paths, plan);
  }

  String fingerprint() {
    return paths.isEmpty()
        ? "none"
        : "%s of %s (%s)"
            .formatted(
                Words.count(plan.fileCount(), "file"),
                Words.count(plan.bytes(), "byte"),
                plan.fingerprint());
  }

  /** The path that would take in the folder's files, if one would. */
  Optional<Path> covering(Path folder) {
    return paths.stream().filter(path -> covers(path, folder)).findFirst();
  }

  private static boolean covers(@Nullable Path glob, @Nullable Path folder) {
    if (glob == null || folder == null) {
      return false;
    }
    if (folder.depth() > glob.depth()) {
      return covers(glob, folder.getParent());
    }
    return glob.equals(folder)
        || (glob.depth() == folder.depth()
            && matchesName(glob, folder)
            && covers(glob.getParent(), folder.getParent()));
  }

  private static boolean matchesName(Path glob, Path folder) {
    try {
      return glob.getName().equals(folder.getName())
          || new GlobFilter(glob.getName()).accept(folder);
    } catch (IOException notAPattern) {
      return false;
    }
  }
}
