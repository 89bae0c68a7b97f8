package io.weft.am.coordinator.status;

import com.google.common.collect.Maps;
import io.weft.am.coordinator.builtin.ValidationMetrics;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.Overview;
import io.weft.am.coordinator.driver.InputStatistics;
import io.weft.core.control.ProgramMetrics;
import io.weft.core.control.ServerProgress;
import io.weft.core.training.LaneScores;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The job's curves, and from them its pace. */
public final class Charts {
  private static final Duration SAMPLE_EVERY = Duration.ofMillis(500);

  /** The job's pace is that of this many of the latest samples. */
  private static final int RECENT = 120;

  private static final int MOST_REPORTED = 24;
  private static final int LONGEST_NAME = 100;

  private record Sample(long time, long rows, double share) {}

  private final CoordinatorContext context;
  private final Map<String, Curve> curves = new TreeMap<>();
  private final Map<String, Curve> reported = new TreeMap<>();
  private final Map<Integer, LaneScores> glances = new TreeMap<>();
  private final Deque<Sample> recent = new ArrayDeque<>();
  private @Nullable ServerProgress latest;
  private @Nullable ServerProgress sampled;
  private long latestAt;
  private long sampledAt;
  private boolean glanced;

  Charts(CoordinatorContext context, Overview.@Nullable Past past) {
    this.context = context;
    if (past != null) {
      past.curves().forEach((name, points) -> curves.put(name, new Curve(points)));
      past.reported().forEach((name, points) -> reported.put(name, new Curve(points)));
    }
  }

  public void onProgress(ServerProgress progress) {
    latest = progress;
    latestAt = context.now();
  }

  public void onGlances(List<LaneScores> lanes) {
    lanes.forEach(lane -> glances.put(lane.lane(), lane));
    glanced |= !lanes.isEmpty();
  }

  public void onMetrics(ProgramMetrics metrics) {
    metrics
        .values()
        .forEach(
            (name, value) -> {
              if (reported.containsKey(name)
                  || (reported.size() < MOST_REPORTED && name.length() <= LONGEST_NAME)) {
                add(reported, name, value);
              }
            });
  }

  /** Takes the figures of all the validation rows. */
  public void onValidated(Map<String, Number> figures) {
    lossIn(figures)
        .ifPresent(
            loss ->
                curves
                    .computeIfAbsent("validation", unused -> new Curve(List.of()))
                    .end(context.wall(), loss));
  }

  /** {@code share} is how much of the job is done. */
  void maybeSample(double share, @Nullable InputStatistics statistics) {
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
      // By the pulses' own times, which would otherwise beat against the samples'.
      add(curves, "rowsPerSecond", rows * 1e3 / Math.max(1, latestAt - sampledAt));
      if (rows > 0) {
        add(curves, "loss", (latest.lossSum() - sampled.lossSum()) / rows);
      }
    }
    sampled = latest;
    sampledAt = latestAt;
    // Only of the whole sample, or the curve would jump with the lanes that it is made of.
    if (glanced
        && statistics != null
        && statistics.lanes().stream()
            .allMatch(lane -> lane.validationRows() == 0 || glances.containsKey(lane.lane()))) {
      glanced = false;
      lossIn(
              ValidationMetrics.of(
                  context.jobType().target(), statistics.encoding().label(), glances.values()))
          .ifPresent(loss -> add(curves, "validation", loss));
    }
  }

  /** Over the last few seconds. */
  long rowsPerSecond() {
    List<Sample> last =
        recent.stream()
            .skip(Math.max(0, recent.size() - 10))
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
    return now == null || then == null || now.share() <= then.share() || now.share() >= 1
        ? null
        : Long.valueOf(
            Math.round(
                (1 - now.share())
                    / (now.share() - then.share())
                    * (now.time() - then.time())
                    / 1e3));
  }

  Map<String, List<Overview.Point>> curves() {
    return new TreeMap<>(Maps.transformValues(curves, Curve::points));
  }

  Map<String, List<Overview.Point>> reported() {
    return new TreeMap<>(Maps.transformValues(reported, Curve::points));
  }

  private void add(Map<String, Curve> family, String name, double value) {
    family.computeIfAbsent(name, unused -> new Curve(List.of())).add(context.wall(), value);
  }

  private static Optional<Double> lossIn(Map<String, Number> figures) {
    return Stream.of("logloss", "rmse")
        .map(figures::get)
        .filter(Objects::nonNull)
        .findFirst()
        .map(Number::doubleValue);
  }
}
