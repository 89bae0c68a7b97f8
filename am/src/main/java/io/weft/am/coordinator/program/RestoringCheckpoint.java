package io.weft.am.coordinator.program;

import io.weft.core.control.Role;
import io.weft.core.control.RunStage;
import io.weft.core.framework.Peer;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * Every agent restores the checkpoint and reserves ports. No process starts before all have.
 *
 * @param start takes the workers' and the servers' addresses
 */
record RestoringCheckpoint(
    RankGroup group,
    RankFailures failures,
    Supplier<ProgramState> giveUp,
    BiFunction<List<Peer>, List<Peer>, ProgramState> start)
    implements ProgramState {
  @Override
  public ProgramState advance(boolean stopping) {
    if (group.any(rank -> rank.isLost() || failures.checkDamage(rank)) || stopping) {
      return giveUp.get();
    }
    return group.any(rank -> rank.stage(RunStage.Ready.class).isEmpty())
        ? this
        : start.apply(peers(Role.WORKER), peers(Role.SERVER));
  }

  @Override
  public String activity() {
    return "preparing to start the program";
  }

  private List<Peer> peers(Role role) {
    return group.ranks().stream()
        .filter(rank -> rank.task().role == role)
        .map(RestoringCheckpoint::peerOf)
        .toList();
  }

  private static Peer peerOf(RankAssignment rank) {
    List<Integer> ports = rank.stage(RunStage.Ready.class).orElseThrow().ports();
    return new Peer(rank.task().container().orElseThrow().host(), ports);
  }
}
