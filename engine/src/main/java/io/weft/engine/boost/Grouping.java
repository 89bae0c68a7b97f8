package io.weft.engine.boost;

import static java.util.Objects.requireNonNull;

import io.weft.core.control.FatalException;
import io.weft.core.control.Vitals;
import io.weft.core.net.Hosts;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.engine.rounds.Note;
import io.weft.engine.rounds.Procedure;
import io.weft.engine.rounds.Rounds;
import java.time.Duration;
import java.util.List;
import ml.dmlc.xgboost4j.java.RabitTracker;
import ml.dmlc.xgboost4j.java.XGBoostError;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A hub's side of boosting. Whenever its workers together have every lane it makes them a group,
 * with a tracker of its own, which goes on from the newest booster that it was sent.
 */
public final class Grouping implements Procedure {
  private static final Logger LOG = LoggerFactory.getLogger(Grouping.class);

  /** A worker's death breaks the group a moment before the hub hears of it. */
  private static final Duration PAUSE_AFTER_BREAK = Duration.ofSeconds(1);

  private static final int MOST_BREAKS_WITHOUT_A_CAUSE = 5;

  private record Group(long id, List<Member> members, RabitTracker tracker) {}

  private final Floor floor;
  private final String host;
  private final Duration timeout;
  private final Vitals vitals;
  private @Nullable Group group;
  private long groups;
  private long notBefore;
  private int breaks;

  /** {@code host} is the name by which workers reach this machine. */
  public Grouping(Floor floor, String host, Settings settings, Vitals vitals) {
    this.floor = floor;
    this.host = host;
    this.timeout = settings.get(Options.PROGRESS_TIMEOUT);
    this.vitals = vitals;
    this.notBefore = vitals.nowMillis();
  }

  @Override
  public void onMembersChanged() {
    close();
    breaks = 0;
    notBefore = vitals.nowMillis();
    onTick();
  }

  @Override
  public void onNote(Member from, Note note, byte[] bytes) {
    if (group != null && note instanceof Note.Boosted boosted && boosted.group() == group.id()) {
      long rows = group.members().stream().mapToLong(Member::rows).sum();
      Rounds before = floor.rounds();
      breaks = 0;
      floor.advance(
          before.plus(
              bytes,
              rows,
              boosted.meanLosses().stream().map(mean -> mean * rows).toList(),
              before.count() + boosted.meanLosses().size() == floor.schedule().epochs()));
    } else if (group != null
        && note instanceof Note.Broken broken
        && broken.group() == group.id()) {
      if (++breaks == MOST_BREAKS_WITHOUT_A_CAUSE) {
        throw new FatalException(
            "XGBoost's workers lost touch %s times in a row, though all are alive. Check that their nodes can reach each other on any port. XGBoost says: %s"
                .formatted(breaks, broken.why()));
      }
      close();
      notBefore = vitals.nowMillis() + PAUSE_AFTER_BREAK.toMillis();
    }
  }

  @Override
  public void onTick() {
    if (group != null || floor.rounds().done() || vitals.nowMillis() < notBefore) {
      return;
    }
    List<Member> members = floor.members();
    if (members.stream().mapToInt(member -> member.lanes().size()).sum()
        == floor.schedule().lanes()) {
      try {
        form(members);
      } catch (XGBoostError e) {
        throw new IllegalStateException("XGBoost's tracker did not start: " + Errors.brief(e), e);
      }
    }
  }

  @Override
  public void close() {
    if (group != null) {
      try {
        group.tracker().stop();
      } catch (XGBoostError e) {
        LOG.debug("The tracker of a group that had not ended complains of being stopped.", e);
      }
      group = null;
    }
  }

  private void form(List<Member> members) throws XGBoostError {
    RabitTracker tracker =
        new RabitTracker(
            members.size(), Hosts.numeric(host), 0, (int) Math.max(1, timeout.toSeconds()));
    tracker.start();
    group = new Group(++groups, members, tracker);
    int port = (Integer) requireNonNull(tracker.getWorkerArgs().get("dmlc_tracker_port"));
    for (int rank = 0; rank < members.size(); rank++) {
      new Note.Group(groups, rank, port, floor.rounds().count())
          .sendOn(members.get(rank).link(), floor.rounds().state());
    }
  }
}
