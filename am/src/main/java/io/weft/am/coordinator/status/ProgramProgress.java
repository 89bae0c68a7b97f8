package io.weft.am.coordinator.status;

import com.google.common.collect.Maps;
import com.google.common.primitives.Doubles;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.core.HumanReadable;
import io.weft.core.control.ProgramMetrics;
import io.weft.core.control.ServerProgress;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a user's program has said of itself. Each value stays until its name is reported again. */
final class ProgramProgress {
  private final CoordinatorContext context;
  private final Set<String> warnedOf = new HashSet<>();
  private @Nullable ProgramMetrics latest;
  private long reportedAt;

  ProgramProgress(CoordinatorContext context, MasterSnapshot.Progress earlier) {
    this.context = context;
    latest = earlier.reported();
    reportedAt = earlier.reportedAt();
  }

  void onReported(ProgramMetrics metrics) {
    latest = latest == null ? metrics : latest.followedBy(metrics);
    reportedAt = Math.max(reportedAt, context.wall() - metrics.ageMillis());
    context.events().onStep(step());
    notFinite()
        .forEach(
            (name, value) -> {
              String start = "The program reported %s as ".formatted(name);
              // An earlier master may have warned of it.
              if (warnedOf.add(name)
                  && context.events().after(0).stream()
                      .noneMatch(event -> event.message().startsWith(start))) {
                context.warn("%s%s at step %s.", start, value, HumanReadable.number(step()));
              }
            });
  }

  MasterSnapshot.Progress with(ServerProgress applied) {
    return new MasterSnapshot.Progress(applied, latest, reportedAt);
  }

  /** In milliseconds since 1970; null until it has. */
  @Nullable Long reportedAt() {
    return latest == null ? null : reportedAt;
  }

  long step() {
    return latest == null ? 0 : Objects.requireNonNullElse(latest.step(), 0L);
  }

  @Nullable Long totalSteps() {
    return latest == null ? null : latest.totalSteps();
  }

  /** The share of its steps that are done; empty unless it has given their total. */
  Optional<Double> share() {
    return Optional.ofNullable(totalSteps())
        .map(total -> Doubles.constrainToRange(step() / (double) Math.max(1, total), 0, 1));
  }

  Map<String, Double> values() {
    return latest == null ? Map.of() : latest.finiteValues();
  }

  Map<String, String> notFinite() {
    return latest == null
        ? Map.of()
        : new LinkedHashMap<>(
            Maps.filterValues(
                latest.values(), value -> !Double.isFinite(Double.parseDouble(value))));
  }
}
