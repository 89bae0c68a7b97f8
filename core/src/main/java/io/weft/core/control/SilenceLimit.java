package io.weft.core.control;

import io.weft.core.HumanReadable;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.time.Duration;

/**
 * How long the master waits for a heartbeat from a task before it gives the task up.
 *
 * @param flag the option that set it
 */
public record SilenceLimit(Duration time, String flag) {
  /**
   * A task whose loss {@code rollsBack} the job has the longer limit: a server, or any task of a
   * user's program. A built-in worker has the short one, since the others take its lanes. That
   * holds for XGBoost's too, whose aggregator keeps the newest booster.
   */
  public static SilenceLimit of(Settings settings, boolean rollsBack) {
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
