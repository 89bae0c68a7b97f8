package io.weft.it.rig;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * The options of one {@code submit}, {@code predict} or {@code evaluate}. Immutable; a later value
 * of an option replaces the earlier.
 */
public record Submission(String verb, ImmutableMap<String, String> options, List<String> command) {
  private static final String PARAM = "--param ";

  private static final String SWITCH = "\0";

  public static Submission of(Object input, Object output) {
    return new Submission("submit", ImmutableMap.of(), List.of())
        .with("--model", "logistic")
        .with("--input", input)
        .with("--output", output);
  }

  public static Submission program(Object output, Object... command) {
    return new Submission(
            "submit", ImmutableMap.of(), Arrays.stream(command).map(Object::toString).toList())
        .with("--output", output);
  }

  public static Submission predict(Object model, Object input, Object output) {
    return using("predict", model, input, output);
  }

  public static Submission evaluate(Object model, Object input, Object output) {
    return using("evaluate", model, input, output);
  }

  private static Submission using(String verb, Object model, Object input, Object output) {
    return new Submission(verb, ImmutableMap.of(), List.of())
        .with("--model-dir", model)
        .with("--input", input)
        .with("--output", output);
  }

  /** Adds an option that takes no value. */
  public Submission withSwitch(String flag) {
    return with(flag, SWITCH);
  }

  public Submission with(String flag, Object value) {
    return new Submission(
        verb,
        ImmutableMap.<String, String>builder()
            .putAll(options)
            .put(flag, value.toString())
            .buildKeepingLast(),
        command);
  }

  /** Adds options as they would be typed, each a flag and a value with no space in it. */
  public Submission with(String typed) {
    List<String> words = Splitter.on(' ').splitToList(typed);
    Submission result = this;
    for (int i = 0; i < words.size(); i += 2) {
      result = result.with(words.get(i), words.get(i + 1));
    }
    return result;
  }

  public Submission withParam(String name, Object value) {
    return with(PARAM + name, value);
  }

  public String output() {
    return Objects.requireNonNull(options.get("--output"));
  }

  public List<String> words() {
    List<String> words = new ArrayList<>(List.of(verb));
    options.forEach(
        (flag, value) ->
            words.addAll(
                flag.startsWith(PARAM)
                    ? List.of("--param", flag.substring(PARAM.length()) + "=" + value)
                    : value.equals(SWITCH) ? List.of(flag) : List.of(flag, value)));
    if (!command.isEmpty()) {
      words.add("--");
      words.addAll(command);
    }
    return words;
  }
}
