package io.weft.core.control;

import io.weft.core.HumanReadable;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.training.TrainingMethod;
import java.time.Duration;

/**
 * How long the master waits for a heartbeat from a task before it gives the task up.
 *
 * @param flag the option that set it
 */
public record SilenceLimit(Duration time, String flag) {
  /**
   * A built-in worker has the short limit, since the others take its lanes and nothing is rolled
   * back. That holds for XGBoost's too, whose aggregator keeps the newest booster.
   */
  public static SilenceLimit of(Role role, TrainingMethod work, Settings settings) {
    boolean rollsBack = role == Role.SERVER || work == TrainingMethod.PROGRAM;
    boolean isLonger =
        settings.get(Options.ROLLBACK_TIMEOUT).compareTo(settings.get(Options.HEARTBEAT_TIMEOUT))
            >= 0;
    Option<Duration> option =
        rollsBack && isLonger ? Options.ROLLBACK_TIMEOUT : Options.HEARTBEAT_TIMEOUT;
    return new SilenceLimit(settings.get(option), option.flag());
  }

  /** Such as {@code 30 s (--rollback-timeout)}. */
  public String inWords() {
    return "%s (%s)".formatted(HumanReadable.time(time), flag);
  }
}
