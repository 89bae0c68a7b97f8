package io.weft.it.rig;

import com.google.gson.Gson;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code summary.json}, as a user's script would read it. */
public record Summary(
    String application,
    String state,
    String diagnostics,
    List<Long> rowsPerEpoch,
    long badRows,
    long rowsPerSecond,
    Map<String, Object> validation,
    @Nullable String better,
    String modelSha256,
    List<Recovery> recoveries,
    Training training,
    Map<String, Double> phases) {
  /** How the model was trained. {@code bestEpoch} is null unless the job stops early. */
  public record Training(
      @Nullable Integer bestEpoch, List<Double> validationPerEpoch, Map<String, String> settings) {}

  /** A fault that the job outlived. */
  public record Recovery(String task, String cause, long stalledMillis) {}

  public static Summary parse(String json) {
    return new Gson().fromJson(json, Summary.class);
  }

  public double measure(String name) {
    return (Double) Objects.requireNonNull(validation.get(name), name);
  }
}
