package io.weft.core.settings;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One row of the table of settings.
 *
 * @param argument what stands for the value in help, such as {@code N}; empty for a switch
 * @param fallback the default, as a user would type it; null where there is none, or where it is
 *     worked out from other things, as the help then says
 * @param parser throws {@link IllegalArgumentException} whose message says what is allowed
 */
public record Option<T>(
    Group group,
    String name,
    String argument,
    @Nullable String fallback,
    Function<String, T> parser,
    String help) {

  /** The argument of options that are given once for each pair, as {@code weft.NAME.K = V}. */
  static final String PAIR = "K=V";

  /** The headings in help. */
  public enum Group {
    YARN("YARN"),
    SIZE("Size"),
    SHIPPING("Shipping"),
    RESULTS("Results"),
    LIMITS("Limits"),
    TRAINING("Training"),
    INPUT("Input"),
    PROGRAM("Your own program"),
    PREDICTION("Prediction"),
    SECURITY("Security");

    private final String title;

    Group(String title) {
      this.title = title;
    }

    public String title() {
      return title;
    }
  }

  public String flag() {
    return "--" + name;
  }

  public String key() {
    return Settings.PREFIX + name;
  }

  public boolean isSwitch() {
    return argument.isEmpty();
  }

  public boolean takesPairs() {
    return argument.equals(PAIR);
  }
}
