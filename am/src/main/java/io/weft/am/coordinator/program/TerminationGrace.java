package io.weft.am.coordinator.program;

import com.google.common.collect.Comparators;
import io.weft.am.coordinator.common.CoordinatorContext;
import java.time.Duration;
import java.util.List;

/**
 * How long a program gets between SIGTERM and SIGKILL. YARN kills a container that it has announced
 * to preempt, so there the time ends early enough to commit what the program has saved.
 */
record TerminationGrace(CoordinatorContext context, ProgramCheckpoints checkpoints) {
  /** The same as torchrun's. */
  private static final Duration USUAL = Duration.ofSeconds(30);

  /** Whether the time is up for ranks that were sent SIGTERM together. */
  boolean isOver(List<RankAssignment> ranks, long since) {
    return context.hasPassed(USUAL, since) || ranks.stream().anyMatch(this::isOverForPreemption);
  }

  /** Twice the last checkpoint's time is kept back: at least a third of YARN's, and at most two. */
  boolean isOverForPreemption(RankAssignment rank) {
    return rank.task()
        .preemption()
        .filter(
            preemption -> {
              Duration third = preemption.notice().dividedBy(3);
              Duration toCommit =
                  Comparators.max(
                      third,
                      Comparators.min(
                          checkpoints.lastDuration().multipliedBy(2), third.multipliedBy(2)));
              return context.hasPassed(preemption.notice().minus(toCommit), preemption.noticedAt());
            })
        .isPresent();
  }
}
