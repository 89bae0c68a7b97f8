package io.weft.am.coordinator.status;

import com.google.common.collect.Iterables;
import io.weft.am.coordinator.common.Overview;
import java.util.ArrayList;
import java.util.List;

/**
 * One measure over the life of a job, in a bounded number of points. When it is full, neighbours
 * are merged, and later values are averaged over as long a stretch.
 */
final class Curve {
  private static final int MOST_POINTS = 400;

  private final List<Overview.Point> points;
  private long stretchMillis;

  Curve(List<Overview.Point> earlier) {
    points = new ArrayList<>(earlier);
  }

  void add(long time, double value) {
    if (!Double.isFinite(value)) {
      return;
    }
    append(new Overview.Point(time, value, 1));
    if (points.size() > MOST_POINTS) {
      stretchMillis = 1 + 2 * Math.abs(time - points.get(0).time()) / MOST_POINTS;
      List<Overview.Point> all = List.copyOf(points);
      points.clear();
      all.forEach(this::append);
    }
  }

  /** For a value that may be in the curve already, as one that is repeated for a new master. */
  void addIfLater(long time, double value) {
    if (points.isEmpty() || time >= points.get(points.size() - 1).time()) {
      add(time, value);
    }
  }

  /** The final value, which is averaged with no other. */
  void end(long time, double value) {
    if (Double.isFinite(value)) {
      points.add(new Overview.Point(time, value, 1));
    }
  }

  List<Overview.Point> points() {
    return List.copyOf(points);
  }

  private void append(Overview.Point point) {
    Overview.Point last = Iterables.getLast(points, null);
    if (last == null || point.time() - last.time() >= Math.max(1, stretchMillis)) {
      points.add(point);
    } else {
      int samples = last.samples() + point.samples();
      double share = (double) point.samples() / samples;
      points.set(
          points.size() - 1,
          new Overview.Point(
              last.time(), last.value() * (1 - share) + point.value() * share, samples));
    }
  }
}
