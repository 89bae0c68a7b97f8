package io.weft.engine.rounds;

import io.weft.core.control.Schedule;
import io.weft.core.net.Link;
import io.weft.core.net.MalformedFrameException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** One generation of a hub: its state, and which worker has which lanes. On the hub's thread. */
final class Session implements Procedure.Floor {
  private final Schedule schedule;
  private final Runnable onAdvance;
  private final Procedure procedure;
  private final Map<Link, Procedure.Member> members = new HashMap<>();

  /** For each lane, the newest term that has claimed it. */
  private final long[] terms;

  private Rounds rounds;

  Session(
      Schedule schedule,
      Rounds rounds,
      Function<Procedure.Floor, Procedure> procedures,
      Runnable onAdvance) {
    this.schedule = schedule;
    this.rounds = rounds;
    this.onAdvance = onAdvance;
    this.terms = new long[schedule.lanes()];
    this.procedure = procedures.apply(this);
  }

  @Override
  public Schedule schedule() {
    return schedule;
  }

  @Override
  public List<Procedure.Member> members() {
    return members.values().stream()
        .sorted(Comparator.comparing(member -> member.lanes().get(0)))
        .toList();
  }

  @Override
  public Rounds rounds() {
    return rounds;
  }

  @Override
  public void advance(Rounds next) {
    rounds = next;
    onAdvance.run();
  }

  Procedure procedure() {
    return procedure;
  }

  void onNote(Link link, Note note, byte[] bytes) {
    Procedure.Member member = members.get(link);
    if (note instanceof Note.Join join) {
      onJoin(link, join);
    } else if (member != null) {
      procedure.onNote(member, note, bytes);
    }
  }

  void onClose(Link link) {
    if (members.remove(link) != null) {
      procedure.onMembersChanged();
    }
  }

  /** A worker that is shut out is left waiting: it has been given up, or has new orders coming. */
  private void onJoin(Link link, Note.Join join) {
    MalformedFrameException.require(
        !join.lanes().isEmpty()
            && join.lanes().stream().allMatch(lane -> lane >= 0 && lane < terms.length),
        "lane");
    if (join.lanes().stream().anyMatch(lane -> terms[lane] > join.term())) {
      return;
    }
    join.lanes().forEach(lane -> terms[lane] = join.term());
    members.values().removeIf(other -> !Collections.disjoint(other.lanes(), join.lanes()));
    members.put(link, new Procedure.Member(link, join.lanes(), join.rows(), join.address()));
    procedure.onMembersChanged();
  }
}
