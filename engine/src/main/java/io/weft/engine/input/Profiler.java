package io.weft.engine.input;

import com.google.common.math.LongMath;
import io.weft.core.training.Encoding;
import io.weft.core.training.LaneProfile;
import io.weft.core.training.LaneRowCounts;
import io.weft.core.training.RunningMoments;
import io.weft.data.cache.LaneSurvey;
import io.weft.data.schema.Rows;
import io.weft.data.schema.Schema;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Gathers the statistics of one lane's rows, before they are encoded. */
final class Profiler {
  private final Schema schema;
  private final Sums label = new Sums();
  private final List<Sums> columns;
  private final List<Set<Long>> categories;

  Profiler(Schema schema, boolean keepsCategories) {
    this.schema = schema;
    columns = Stream.generate(Sums::new).limit(schema.columns().size()).toList();
    categories =
        Stream.<Set<Long>>generate(HashSet::new)
            .limit(keepsCategories ? columns.size() : 0)
            .toList();
  }

  void add(Rows rows) {
    for (int row = 0; row < rows.size(); row++) {
      label.add(rows.label(row));
    }
    for (int entry = 0; schema.isTable() && entry < rows.entries(); entry++) {
      int column = rows.column(entry);
      if (!schema.columns().get(column).categorical()) {
        columns.get(column).add(rows.value(entry));
      } else if (!categories.isEmpty()) {
        categories.get(column).add(rows.key(entry));
      }
    }
  }

  LaneProfile of(LaneRowCounts lane, LaneSurvey survey, Function<Long, String> categoryOf) {
    List<List<String>> texts =
        categories.stream().map(keys -> keys.stream().map(categoryOf).toList()).toList();
    Encoding.checkCategories(texts);
    return new LaneProfile(
        lane.lane(),
        lane.trainingRows(),
        survey.entries(),
        survey.labels(),
        label.moments(),
        schema.isTable() ? columns.size() : LongMath.saturatedAdd(survey.highestKey(), 1),
        columns.stream().map(Sums::moments).toList(),
        texts);
  }

  /**
   * Sums for a mean and a variance. They are of differences from the first number, which is near
   * enough to the mean to keep precision.
   */
  private static final class Sums {
    private long count;
    private double first;
    private double sum;
    private double squares;

    void add(double value) {
      first = count++ == 0 ? value : first;
      sum += value - first;
      squares += (value - first) * (value - first);
    }

    RunningMoments moments() {
      return count == 0
          ? RunningMoments.NONE
          : new RunningMoments(
              count, first + sum / count, Math.max(0, squares - sum * sum / count));
    }
  }
}
