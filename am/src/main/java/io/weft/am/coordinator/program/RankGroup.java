package io.weft.am.coordinator.program;

import io.weft.core.control.ClusterSpec;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.Role;
import io.weft.core.control.RunStage;
import io.weft.core.framework.Framework;
import io.weft.core.framework.Peer;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The ranks that are started together. Only {@link SingleRankRestarter} replaces one of them.
 *
 * @param ranks the workers in order of rank, and then the servers
 * @param cluster null until every rank has reserved its ports
 */
record RankGroup(List<RankAssignment> ranks, @Nullable ClusterSpec cluster) {
  static final RankGroup NONE = new RankGroup(List.of(), null);

  RankAssignment first() {
    return ranks.get(0);
  }

  List<RankAssignment> workers() {
    return ranks.stream().filter(RankAssignment::isWorker).toList();
  }

  /** The workers that have ended well. */
  List<RankAssignment> done() {
    return workers().stream().filter(rank -> rank.hasEnded(ProgramExit.Kind.DONE)).toList();
  }

  boolean any(Predicate<RankAssignment> test) {
    return ranks.stream().anyMatch(test);
  }

  boolean hasSucceeded(Framework framework) {
    return framework.firstWorkerDecides()
        ? first().hasEnded(ProgramExit.Kind.DONE)
        : done().size() == workers().size();
  }

  /** Where the ranks of a role will listen. All must have reserved their ports. */
  List<Peer> peers(Role role) {
    return ranks.stream().filter(rank -> rank.task().role == role).map(RankGroup::peerOf).toList();
  }

  private static Peer peerOf(RankAssignment rank) {
    List<Integer> ports = rank.stage(RunStage.Ready.class).orElseThrow().ports();
    return new Peer(rank.task().container().orElseThrow().host(), ports);
  }
}
