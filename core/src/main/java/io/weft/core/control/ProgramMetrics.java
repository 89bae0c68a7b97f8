package io.weft.core.control;

import com.google.common.collect.Maps;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a user's program said of itself at one moment, through the {@code weft} module or in
 * TensorBoard's event files. It may leave out any part, which then stays as it was.
 *
 * @param ageMillis how long ago that was. The clocks of two nodes need not agree
 * @param values as {@link Double#toString} spells them, since JSON has no NaN
 */
public record ProgramMetrics(
    long ageMillis, @Nullable Long step, @Nullable Long totalSteps, Map<String, String> values) {
  /** The most names that a job shows. Further ones are passed over. */
  public static final int MOST_NAMES = 100;

  /** The state after this and then {@code later}. */
  public ProgramMetrics followedBy(ProgramMetrics later) {
    Map<String, String> both = new LinkedHashMap<>(values);
    later.values.forEach(
        (name, value) -> {
          if (both.size() < MOST_NAMES || both.containsKey(name)) {
            both.put(name, value);
          }
        });
    return new ProgramMetrics(
        later.ageMillis,
        later.step == null ? step : later.step,
        later.totalSteps == null ? totalSteps : later.totalSteps,
        both);
  }

  public ProgramMetrics olderBy(long millis) {
    return new ProgramMetrics(ageMillis + millis, step, totalSteps, values);
  }

  /** The values that are numbers, and not NaN or infinite. */
  public Map<String, Double> finiteValues() {
    return new LinkedHashMap<>(
        Maps.filterValues(Maps.transformValues(values, Double::valueOf), Double::isFinite));
  }
}
