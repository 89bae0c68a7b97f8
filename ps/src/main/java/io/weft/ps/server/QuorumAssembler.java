package io.weft.ps.server;

import io.weft.ps.protocol.BatchGradient;
import io.weft.ps.protocol.WireFormat.Decision;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Makes the updates of quorum mode, where a step closes once the batches of enough lanes have
 * arrived. If each server chose for itself, each could end up waiting for a different lane, so the
 * first server, the <em>leader</em>, chooses, and the workers carry its decisions to the others.
 */
final class QuorumAssembler implements UpdateAssembler {
  private final LaneCursors applied;
  private final boolean leads;
  private final int quorum;

  /**
   * Each lane's waiting batch, if any. There is at most one, since a worker sends a batch only once
   * the lane's previous one is applied.
   */
  private final @Nullable BatchGradient[] arrived;

  /**
   * The lanes chosen for each step, by the step's number. The leader keeps its recent decisions;
   * any other server keeps those that it has yet to apply.
   */
  private final TreeMap<Long, BitSet> decisions = new TreeMap<>();

  /** Lanes that can send nothing until the open step has closed, and so count as arrived. */
  private final BitSet heldBack = new BitSet();

  QuorumAssembler(LaneCursors applied, double share, boolean leads) {
    this.applied = applied;
    this.leads = leads;
    // Multiplied in decimal, because in floating point 0.29 of 100 lanes would round down to 28.
    this.quorum =
        Math.max(
            1, BigDecimal.valueOf(share).multiply(BigDecimal.valueOf(applied.lanes())).intValue());
    this.arrived = new BatchGradient[applied.lanes()];
  }

  @Override
  public long expected(int lane) {
    return applied.cursor(lane) + (arrived[lane] == null ? 0 : 1);
  }

  @Override
  public void receive(BatchGradient batch) {
    arrived[batch.lane()] = batch;
  }

  @Override
  public List<BatchGradient> poll(long[] limits) {
    BitSet lanes = leads ? choose() : decisions.get(applied.updates());
    if (lanes == null
        || lanes.stream()
            .anyMatch(lane -> arrived[lane] == null || applied.cursor(lane) >= limits[lane])) {
      return List.of();
    }
    if (leads) {
      decisions.put(applied.updates(), lanes);
      // Older decisions are not needed. A lane waits for every server before its next batch, so no
      // server is more steps behind than there are lanes.
      decisions.headMap(applied.updates() - arrived.length).clear();
    } else {
      decisions.remove(applied.updates());
    }
    heldBack.clear();
    List<BatchGradient> members = new ArrayList<>();
    lanes.stream()
        .forEach(
            lane -> {
              members.add(Objects.requireNonNull(arrived[lane]));
              arrived[lane] = null;
            });
    return members;
  }

  /** From the leader, its decisions from a step on; from another server, none. */
  List<Decision> decisionsSince(long step) {
    return leads
        ? decisions.tailMap(step).entrySet().stream()
            .map(entry -> new Decision(entry.getKey(), entry.getValue()))
            .toList()
        : List.of();
  }

  /** Says that the lane's owner waits for the open step, though the lane has no batch in it. */
  void onHeldBack(int lane) {
    heldBack.set(lane);
  }

  void learn(Decision decision) {
    if (decision.step() >= applied.updates()) {
      decisions.put(decision.step(), decision.lanes());
    }
  }

  private @Nullable BitSet choose() {
    BitSet lanes = new BitSet();
    int present = 0;
    for (int lane = 0; lane < arrived.length; lane++) {
      lanes.set(lane, arrived[lane] != null);
      present += lanes.get(lane) || applied.hasEnded(lane) || heldBack.get(lane) ? 1 : 0;
    }
    return !lanes.isEmpty() && present >= quorum ? lanes : null;
  }
}
