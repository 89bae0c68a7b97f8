package io.weft.container.agent;

import io.weft.core.HumanReadable;
import io.weft.core.control.Assignment;
import io.weft.core.control.TaskState;
import io.weft.core.settings.CheckpointWriters;
import io.weft.core.settings.Options;
import io.weft.core.storage.StoredFile;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Offers the master the steps that one run has finished, and uploads the step or the output that
 * the master then asks for. A step is offered once every rank in this container that writes
 * checkpoints has finished it. Orders are repeated, but each transfer is carried out once. On the
 * agent's thread; the copying runs in the background.
 */
final class RunUploads {
  private static final Logger LOG = LoggerFactory.getLogger(RunUploads.class);

  /** Their numbers go to the master with every report. */
  private static final int MOST_STEPS_OFFERED = 256;

  private final ProgramAgent agent;
  private final RunHost host;
  private List<Integer> ranks = List.of();
  private List<Integer> writers = List.of();
  private List<Long> steps = List.of();
  private long roomMadeBefore = -1;
  private OptionalLong newestTransfer = OptionalLong.empty();
  private TaskState.@Nullable Transferred transferred;

  RunUploads(ProgramAgent agent, RunHost host) {
    this.agent = agent;
    this.host = host;
  }

  List<Long> steps() {
    return steps;
  }

  TaskState.@Nullable Transferred transferred() {
    return transferred;
  }

  void onStarted(List<Integer> workerRanks) {
    boolean all = agent.host.settings().get(Options.CHECKPOINT_WRITERS) == CheckpointWriters.ALL;
    ranks = workerRanks;
    writers = ranks.stream().filter(rank -> all || rank == 0).toList();
  }

  /** Looks for finished steps after {@code saved}, the newest that has been committed. */
  void findSteps(long saved) {
    List<Long> all = new ArrayList<>();
    if (!writers.isEmpty()) {
      all.addAll(host.finishedSteps(writers.get(0)).tailSet(saved, false));
      writers.stream().skip(1).map(host::finishedSteps).forEach(all::retainAll);
    }
    // Of too many, the oldest are offered as well as the newest, since a rank that lags far behind
    // may have finished only those.
    List<Long> offered =
        IntStream.range(0, all.size())
            .filter(i -> Math.min(i, all.size() - 1 - i) < MOST_STEPS_OFFERED / 2)
            .mapToObj(all::get)
            .toList();
    if (!offered.equals(steps)) {
      steps = offered;
      agent.report();
    }
    if (saved > roomMadeBefore) {
      LOG.info("The master has committed step {}.", saved);
      roomMadeBefore = saved;
      ranks.forEach(
          rank -> agent.background.workThread().execute(() -> host.makeRoom(rank, saved)));
    }
  }

  void start(Assignment.Transfer transfer) {
    if (newestTransfer.equals(OptionalLong.of(transfer.id()))) {
      return;
    }
    newestTransfer = OptionalLong.of(transfer.id());
    String what =
        transfer instanceof Assignment.Transfer.Step step ? "step " + step.step() : "the output";
    agent.background.run(
        () -> host.upload(ranks, writers, transfer),
        done -> {
          LOG.info(
              "Uploaded {} to {}: {}, with {}.",
              what,
              transfer.folder(),
              HumanReadable.count(done.parts().size(), "file"),
              HumanReadable.size(done.parts().stream().mapToLong(StoredFile::length).sum()));
          onTransferred(done);
        },
        e -> {
          LOG.warn("Could not upload {} to {}: {}", what, transfer.folder(), e.toString());
          onTransferred(
              new TaskState.Transferred(transfer.id(), List.of(), List.of(), e.toString()));
        });
  }

  private void onTransferred(TaskState.Transferred outcome) {
    transferred = outcome;
    agent.report();
  }
}
