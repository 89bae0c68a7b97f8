package io.weft.am.coordinator.status;

import com.google.common.collect.Maps;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.InputStatistics;
import io.weft.am.coordinator.common.Overview;
import io.weft.am.coordinator.metrics.ValidationMetrics;
import io.weft.core.control.ProgramMetrics;
import io.weft.core.control.ServerProgress;
import io.weft.core.training.LaneScores;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The curves on the job's page, and the job's recent pace. The built-in curves are sampled from the
 * first server's progress and from the validation samples that workers score while they train. A
 * user's program gets a curve for each value that it reports.
 */
final class Charts {
  private static final Duration SAMPLE_EVERY = Duration.ofMillis(500);

  /** The time left is worked out from this many of the latest samples. */
  private static final int RECENT = 120;

  /** The rate in rows a second is worked out from this many of the latest samples. */
  private static final int MOST_RECENT = 10;

  private static final int MOST_REPORTED = 24;
  private static final int LONGEST_NAME = 100;

  private record Sample(long time, long rows, double share) {}

  private record Progress(long time, long rows, double lossSum) {}

  private final CoordinatorContext context;
  private final Map<String, Curve> curves = new TreeMap<>();
  private final Map<String, Curve> reported = new TreeMap<>();
  private final Map<Integer, LaneScores> validationSamples = new TreeMap<>();
  private final Deque<Sample> recent = new ArrayDeque<>();
  private @Nullable Progress latest;
  private @Nullable Progress sampled;
  private boolean hasNewValidationSamples;

  Charts(CoordinatorContext context, Overview.Past past) {
    this.context = context;
    past.curves().forEach((name, points) -> curves.put(name, new Curve(points)));
    past.reported().forEach((name, points) -> reported.put(name, new Curve(points)));
  }

  void onProgress(ServerProgress progress) {
    latest = new Progress(context.now(), progress.rows(), progress.lossSum());
  }

  void onValidationSamples(List<LaneScores> lanes) {
    lanes.forEach(lane -> validationSamples.put(lane.lane(), lane));
    hasNewValidationSamples |= !lanes.isEmpty();
  }

  void onMetrics(ProgramMetrics metrics) {
    for (Map.Entry<String, Double> metric : metrics.finiteValues().entrySet()) {
      String name = metric.getKey();
      if (reported.containsKey(name)
          || (reported.size() < MOST_REPORTED && name.length() <= LONGEST_NAME)) {
        curve(reported, name).addIfLater(context.wall() - metrics.ageMillis(), metric.getValue());
      }
    }
  }

  /** Ends the validation curve with the result of the final validation, which scores every row. */
  void onValidated(Map<String, Object> figures) {
    lossIn(figures).ifPresent(loss -> curve(curves, "validation").end(context.wall(), loss));
  }

  /** Adds a point to the curves, if one is due. {@code share} is how much of the job is done. */
  void maybeSample(double share, @Nullable InputStatistics input) {
    Sample before = recent.peekLast();
    if (before != null && !context.hasPassed(SAMPLE_EVERY, before.time())) {
      return;
    }
    // After a rollback, what came before says nothing of the pace.
    boolean rewound = before != null && share < before.share();
    if (rewound) {
      recent.clear();
    } else if (recent.size() == RECENT) {
      recent.removeFirst();
    }
    recent.add(new Sample(context.now(), latest == null ? 0 : latest.rows(), share));
    if (latest != null && sampled != null && latest.rows() > 0 && share < 1) {
      long rows = rewound ? 0 : Math.max(0, latest.rows() - sampled.rows());
      // Use the heartbeats' times, not the samples'. The two periods differ, so the rate would
      // otherwise swing from sample to sample.
      long millis = Math.max(1, latest.time() - sampled.time());
      curve(curves, "rowsPerSecond").add(context.wall(), rows * 1e3 / millis);
      if (rows > 0) {
        curve(curves, "loss").add(context.wall(), (latest.lossSum() - sampled.lossSum()) / rows);
      }
    }
    sampled = latest;
    if (hasNewValidationSamples && input != null) {
      sampleValidation(input);
    }
  }

  long rowsPerSecond() {
    List<Sample> last =
        recent.stream()
            .skip(Math.max(0, recent.size() - MOST_RECENT))
            .filter(sample -> sample.rows() > 0)
            .toList();
    if (last.size() < 2) {
      return 0;
    }
    Sample now = last.get(last.size() - 1);
    return Math.max(0, now.rows() - last.get(0).rows()) * 1000 / (now.time() - last.get(0).time());
  }

  @Nullable Long secondsLeft() {
    Sample now = recent.peekLast();
    Sample then = recent.stream().filter(sample -> sample.share() > 0).findFirst().orElse(null);
    if (now == null || then == null || now.share() <= then.share() || now.share() >= 1) {
      return null;
    }
    double windowsLeft = (1 - now.share()) / (now.share() - then.share());
    return Math.round(windowsLeft * (now.time() - then.time()) / 1e3);
  }

  Map<String, List<Overview.Point>> curves() {
    return new TreeMap<>(Maps.transformValues(curves, Curve::points));
  }

  Map<String, List<Overview.Point>> reported() {
    return new TreeMap<>(Maps.transformValues(reported, Curve::points));
  }

  /**
   * Adds a point to the validation curve once every lane has a sample. A point for only some lanes
   * would make the curve jump.
   */
  private void sampleValidation(InputStatistics input) {
    if (input.lanes().stream()
        .allMatch(
            lane -> lane.validationRows() == 0 || validationSamples.containsKey(lane.lane()))) {
      hasNewValidationSamples = false;
      ValidationMetrics metrics = new ValidationMetrics(input);
      validationSamples.values().forEach(metrics::add);
      lossIn(metrics.figures())
          .ifPresent(loss -> curve(curves, "validation").add(context.wall(), loss));
    }
  }

  private static Curve curve(Map<String, Curve> family, String name) {
    return family.computeIfAbsent(name, unused -> new Curve(List.of()));
  }

  private static Optional<Double> lossIn(Map<String, Object> figures) {
    return Optional.ofNullable(figures.getOrDefault("logloss", figures.get("rmse")))
        .map(Double.class::cast);
  }
}
