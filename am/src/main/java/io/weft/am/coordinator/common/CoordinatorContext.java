package io.weft.am.coordinator.common;

import com.google.errorprone.annotations.FormatMethod;
import io.weft.core.HumanReadable;
import io.weft.core.settings.Option;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.status.JobEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What all parts of the coordinator share: the settings, the time, the numbering, the job's events
 * and the actions of this turn. A turn is one call of {@code Coordinator.handle}.
 *
 * <p>Any part may decide that the job has failed or succeeded. The first such decision stands, and
 * the coordinator ends the job at the close of that turn.
 *
 * <p>A decision that the user should see is noted as an event; one that only an admin needs is
 * logged. Both reach the master's log, as an {@link Action.Log}.
 */
public final class CoordinatorContext {
  private final Settings settings;
  private final Clock clock;
  private final EventLog events;
  private final RecoveryTracker recoveries;
  private final List<Action> actions = new ArrayList<>();
  private final Map<String, Object> parsed = new HashMap<>();
  private long stamp;
  private @Nullable String failure;
  private @Nullable JobResult result;

  public CoordinatorContext(Settings settings, Clock clock, int attempt, MasterSnapshot snapshot) {
    this.settings = settings;
    this.clock = clock;
    stamp = (long) attempt << Integer.SIZE;
    events = new EventLog(clock, snapshot.events(), line -> actions.add(new Action.Log(line)));
    recoveries = new RecoveryTracker(clock, snapshot);
  }

  public Settings settings() {
    return settings;
  }

  /** An option's value, parsed once, since deadlines read theirs for every task in every turn. */
  @SuppressWarnings("unchecked") // Each value is stored under its own option.
  public <T> T get(Option<T> option) {
    return (T) parsed.computeIfAbsent(option.key(), unused -> settings.get(option));
  }

  /** Whether a checkpoint's step only counts the versions of a program's file or folder. */
  public boolean countsVersions() {
    return settings.has(Options.CHECKPOINT_FILE) || settings.has(Options.CHECKPOINT_FOLDER);
  }

  /** A checkpoint's step in words, such as "step 1,200" or "version 3". */
  public String spellStep(long step) {
    return (countsVersions() ? "version " : "step ") + HumanReadable.number(step);
  }

  public EventLog events() {
    return events;
  }

  public RecoveryTracker recoveries() {
    return recoveries;
  }

  /** See {@link Clock#awake}. */
  public long now() {
    return clock.awake();
  }

  public long wall() {
    return clock.wall();
  }

  public boolean hasPassed(Duration time, long since) {
    return now() - since >= time.toMillis();
  }

  /** A number above every one that this or an earlier master has used. */
  public long nextStamp() {
    return ++stamp;
  }

  public void emit(Action action) {
    actions.add(action);
  }

  public List<Action> takeActions() {
    List<Action> taken = List.copyOf(actions);
    actions.clear();
    return taken;
  }

  @FormatMethod
  public void log(String format, @Nullable Object... values) {
    emit(new Action.Log(format.formatted(values)));
  }

  public void note(JobEvent.Type type, String message) {
    events.add(type, null, message);
  }

  @FormatMethod
  public void warn(String format, Object... values) {
    note(JobEvent.Type.WARNING, format.formatted(values));
  }

  @FormatMethod
  public void fail(String format, @Nullable Object... values) {
    if (!isDecided()) {
      failure = format.formatted(values);
    }
  }

  /**
   * Fails the job. The reason also quotes the first task failure that cost a restart, which is
   * often the real cause.
   */
  @FormatMethod
  public void failAfterFaults(String format, Object... values) {
    fail("%s", recoveries.withFirstFailure(format.formatted(values)));
  }

  public void succeed(JobResult staged) {
    if (!isDecided()) {
      result = staged;
    }
  }

  /** Whether the job has failed or succeeded. */
  public boolean isDecided() {
    return failure != null || result != null;
  }

  public @Nullable String failure() {
    return failure;
  }

  public @Nullable JobResult result() {
    return result;
  }
}
