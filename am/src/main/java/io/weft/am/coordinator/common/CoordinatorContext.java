package io.weft.am.coordinator.common;

import io.weft.core.control.Role;
import io.weft.core.control.SilenceLimit;
import io.weft.core.job.JobType;
import io.weft.core.settings.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the coordinator's parts share: the time, the numbering, and the actions of this turn. */
public final class CoordinatorContext {
  private final Settings settings;
  private final JobType jobType;
  private final Clock clock;
  private final List<Action> actions = new ArrayList<>();
  private long stamp;
  private @Nullable String failure;

  public CoordinatorContext(Settings settings, JobType jobType, Clock clock, int attempt) {
    this.jobType = jobType;
    this.settings = settings;
    this.clock = clock;
    this.stamp = (long) attempt << Integer.SIZE;
  }

  public Settings settings() {
    return settings;
  }

  public JobType jobType() {
    return jobType;
  }

  public SilenceLimit silenceLimit(Role role) {
    return SilenceLimit.of(role, jobType.work(), settings);
  }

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

  /** The job ends at the close of this turn, with the first reason given. */
  public void fail(String reason) {
    if (failure == null) {
      failure = reason;
    }
  }

  public @Nullable String failure() {
    return failure;
  }
}
