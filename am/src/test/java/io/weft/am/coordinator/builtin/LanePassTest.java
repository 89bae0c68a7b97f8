package io.weft.am.coordinator.builtin;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.am.coordinator.tasks.Task;
import io.weft.am.coordinator.tasks.ThreeWorkers;
import io.weft.am.coordinator.tasks.WorkerCoupling;
import io.weft.core.control.Assignment;
import io.weft.core.control.PassResult;
import io.weft.core.control.TaskState;
import io.weft.core.features.Packed;
import io.weft.core.training.LaneScores;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.Before;
import org.junit.Test;

/** Three workers with two lanes each answer in any order. */
public class LanePassTest {
  private final ThreeWorkers job = new ThreeWorkers(WorkerCoupling.LOOSE);
  private final LaneAssigner assigner = new LaneAssigner(job.context, job.registry);
  private final List<Integer> folded = new ArrayList<>();
  private final LanePass<?, ?> pass =
      new LanePass<>(
          assigner, LanePass.VALIDATE, Assignment.Survey::new, lane -> folded.add(lane.lane()));

  @Before
  public void startWorkers() {
    IntStream.range(0, 3)
        .forEach(index -> job.run(index, new TaskState.Worker(0, List.of(), null)));
    assigner.reconcile(false);
  }

  @Test
  public void valuesAreFoldedOnceInLaneOrderAsSoonAsTheyCanBe() {
    assigner
        .members()
        .forEach(worker -> job.registry.order(worker, pass.assignmentOf(worker), null));

    assertThat(answer(2)).isFalse();
    assertThat(folded).isEmpty();
    assertThat(answer(0)).isFalse();
    assertThat(folded).containsExactly(0, 1);
    assertThat(answer(1)).isTrue();
    assertThat(answer(0)).isTrue();
    assertThat(folded).containsExactly(0, 1, 2, 3, 4, 5);
  }

  @Test
  public void anAnswerToAnotherPassIsIgnored() {
    job.registry.order(assigner.members().get(0), new Assignment.Survey(List.of(0, 1)), null);

    answer(0);

    assertThat(pass.shareDone()).isZero();
  }

  private boolean answer(int index) {
    Task worker = assigner.members().get(index);
    List<LaneScores> lanes =
        assigner.lanesOf(worker).stream()
            .map(
                lane ->
                    new LaneScores(lane, 1, 1, 0, 0, Packed.NONE, List.of(), 0, Packed.NONE, null))
            .toList();
    long term = worker.orders().orElseThrow().term();
    job.run(index, new TaskState.Worker(term, List.of(), new PassResult.Validated(lanes)));
    return pass.collect();
  }
}
