package io.weft.ps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.weft.core.control.TaskState;
import io.weft.ps.Bench.Client;
import io.weft.ps.table.Parameters;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.Test;

/** Servers and clients, with frames held back at the worst moments. */
public class OnceAndOnlyOnceTest {
  @Test
  public void aRepeatedBatchIsAcknowledgedAndDropped() {
    for (Bench bench : oneLaneInEachDiscipline()) {
      Client worker = bench.claim(1, 0);
      worker.push(0, 0, 10, 1);
      worker.push(0, 1, 10, 2);
      worker.push(0, 0, 10, 100);
      worker.push(0, 1, 10, 100);
      assertThat(worker.answers).isEqualTo(4);
      assertThat(bench.rows()).containsOnly(20L);
      assertThat(bench.sum()).isEqualTo(3);
    }
  }

  @Test
  public void aGapIsRefused() {
    for (Bench bench : oneLaneInEachDiscipline()) {
      Client worker = bench.claim(1, 0);
      worker.push(0, 0, 10, 1);
      worker.push(0, 2, 10, 100);
      assertThat(worker.broken).isTrue();
      assertThat(bench.sum()).isEqualTo(1);
      assertThat(bench.claim(1, 0).cursors).containsExactly(1);
    }
  }

  @Test
  public void aLaneThatWasNotClaimedTakesNoPush() {
    Bench bench = new Bench("async", 1, 2, 4).serving();
    Client worker = bench.claim(1, 0);
    worker.push(1, 0, 10, 1);
    assertThat(worker.broken).isTrue();
    assertThat(bench.rows()).containsOnly(0L);
  }

  @Test
  public void aFreshServerServesNothing() {
    Bench bench = new Bench("async", 1, 1, 4);
    assertThat(bench.claimIn(0, 1, 0).broken).isTrue();
    bench.order(0, Bench.GENERATION);
    bench.order(1, Bench.GENERATION);

    Client early = bench.claim(1, 0);
    assertThat(early.broken).isTrue();
    assertThat(early.cursors).isNull();
    assertThat(bench.servers.get(2).progress()).isNull();

    bench.order(2, Bench.GENERATION);
    assertThat(bench.claim(1, 0).cursors).containsExactly(0);
  }

  @Test
  public void anotherGenerationIsRefusedEvenInMidSession() {
    Bench bench = new Bench("async", 1, 1, 4).serving();
    assertThat(bench.claimIn(Bench.GENERATION - 1, 1, 0).broken).isTrue();
    assertThat(bench.claimIn(Bench.GENERATION + 1, 1, 0).broken).isTrue();
    Client worker = bench.claim(1, 0);
    worker.push(0, 0, 10, 1);

    IntStream.range(0, 3).forEach(server -> bench.order(server, Bench.GENERATION + 1));
    bench.claimIn(Bench.GENERATION + 1, 1, 0);
    worker.push(0, 0, 10, 1);

    assertThat(worker.broken).isTrue();
    assertThat(bench.rows()).containsOnly(0L);
  }

  @Test
  public void repeatedOrOlderOrdersDropNothing() {
    Bench bench = new Bench("async", 1, 1, 4).serving();
    bench.claim(1, 0).push(0, 0, 10, 1);
    bench.order(0, Bench.GENERATION);
    bench.order(1, Bench.GENERATION - 1);
    assertThat(bench.sum()).isEqualTo(1);
  }

  @Test
  public void aQuorumStepIsDividedByTheRowsThatArrivedAndALateBatchJoinsTheNext() {
    Bench bench = new Bench("sync", 0.6, 5, 2).serving();
    Client quick = bench.claim(1, 0, 1, 2, 3);
    Client late = bench.claim(1, 4);
    quick.push(0, 0, 1, 8);
    quick.push(1, 0, 2, 8);
    assertThat(bench.rows()).containsOnly(0L);
    quick.push(2, 0, 5, 16);
    assertThat(bench.rows()).containsOnly(8L);
    assertThat(bench.descent()).isEqualTo(-32f / 8);

    late.push(4, 0, 10, 60);
    quick.push(0, 1, 3, 20);
    assertThat(late.answers).isZero();
    quick.push(1, 1, 3, 80);
    assertThat(late.answers).isEqualTo(1);
    assertThat(bench.rows()).containsOnly(24L);
    // Three batches of the job's ten were done, so the rate has fallen to 0.7.
    assertThat(bench.descent()).isCloseTo(-4 - 0.7f * 160 / 16, within(1e-5f));
  }

  @Test
  public void trapTheHalfDeliveredStep() {
    Bench bench = new Bench("sync", 1, 2, 4).serving();
    Client survivor = bench.claim(1, 0);
    Client dying = bench.claim(1, 1);
    survivor.push(0, 0, 1, 1);
    dying.push(1, 0, 1, 2);
    survivor.push(0, 1, 1, 4);
    dying.stall(1, 2).push(1, 1, 1, 8);
    assertThat(bench.rows()).containsExactly(4L, 2L, 2L);

    Client heir = bench.claim(2, 1);
    assertThat(heir.cursors).containsExactly(1);
    Parameters asOfTheStep = heir.pull(1);
    assertThat(Bench.only(asOfTheStep, 0)).isEqualTo(3);
    assertThat(Bench.only(asOfTheStep, 1)).isEqualTo(-1.5f);
    heir.push(1, 1, 1, 8);

    assertThat(survivor.answers).isEqualTo(2);
    assertThat(bench.rows()).containsOnly(4L);
    assertThat(bench.sum()).isEqualTo(15);
    assertThat(bench.descent()).isEqualTo(-1.5f - 0.75f * 12 / 2);
  }

  @Test
  public void weightsOfAStepThatIsGoneOrYetToComeAreRefused() {
    Bench bench = new Bench("sync", 1, 1, 4).serving();
    Client worker = bench.claim(1, 0);
    worker.push(0, 0, 1, 1);
    worker.push(0, 1, 1, 1);
    for (long step : new long[] {0, 3}) {
      Client reader = bench.claim(0);
      reader.pull(step);
      assertThat(reader.broken).isTrue();
    }
  }

  @Test
  public void trapTheSlowOldOwner() {
    Bench bench = new Bench("async", 1, 1, 4).serving();
    Client old = bench.claim(1, 0);
    old.push(0, 0, 10, 1);
    old.stall(1, 2).push(0, 1, 10, 2);
    old.stall(0, 1, 2).push(0, 2, 10, 100);
    old.push(0, 3, 10, 100);

    Client heir = bench.claim(2, 0);
    assertThat(heir.cursors).containsExactly(1);
    old.resume();
    assertThat(old.broken).isTrue();
    assertThat(bench.rows()).containsExactly(20L, 10L, 10L);
    assertThat(bench.claim(1, 0).broken).isTrue();

    heir.push(0, 1, 10, 2);
    heir.push(0, 2, 10, 4);
    heir.push(0, 3, 10, 8);
    assertThat(bench.rows()).containsOnly(40L);
    assertThat(bench.sum()).isEqualTo(15);
  }

  @Test
  public void trapQuorum() {
    Bench bench = new Bench("sync", 0.67, 3, 1).serving();
    List<Client> workers = IntStream.range(0, 3).mapToObj(lane -> bench.claim(1, lane)).toList();
    // Each server hears of a different two lanes first, and two are a quorum.
    for (int lane = 0; lane < 3; lane++) {
      workers.get(lane).stall(lane).push(lane, 0, 1 << lane, 6 << lane);
    }
    assertThat(bench.rows()).containsExactly(6L, 0L, 0L);

    workers.get(1).resume();
    workers.get(2).resume();
    assertThat(bench.rows()).containsOnly(6L);
    assertThat(bench.descent()).isCloseTo(-36f / 6, within(1e-5f));

    // Alone it is no quorum, but the other lanes have ended.
    workers.get(0).resume();
    assertThat(workers).allMatch(worker -> worker.answers == 1);
    assertThat(bench.stages).containsOnly(new TaskState.Stage.Finished());
    assertThat(bench.sum()).isEqualTo(42);
    assertThat(bench.descent()).isCloseTo(-6 - 6f / 3, within(1e-5f));
  }

  @Test
  public void aQuorumDecisionThatDiedWithItsWorkerIsPassedOnByTheNext() {
    Bench bench = new Bench("sync", 0.5, 2, 2).serving();
    bench.claim(1, 0).stall(1, 2).push(0, 0, 1, 1);
    assertThat(bench.rows()).containsExactly(1L, 0L, 0L);

    Client heir = bench.claim(2, 0, 1);
    assertThat(heir.cursors).containsExactly(0, 0);
    heir.push(1, 0, 2, 2);
    heir.push(0, 0, 1, 1);

    assertThat(heir.answers).isEqualTo(2);
    assertThat(bench.descent()).isEqualTo(-1 - 0.75f);
  }

  @Test
  public void trapBackPressure() {
    int lanes = 256;
    Bench bench = new Bench("sync", 1, lanes, 1).serving();
    Client survivor = bench.claim(1, IntStream.range(0, lanes).toArray());
    for (int lane = 0; lane < lanes; lane++) {
      assertThat(survivor.answers).isZero();
      survivor.push(lane, 0, 1, 1);
    }
    assertThat(survivor.answers).isEqualTo(lanes);
    assertThat(bench.sum()).isEqualTo(lanes);
    assertThat(bench.descent()).isEqualTo(-1);
  }

  private static List<Bench> oneLaneInEachDiscipline() {
    return Stream.of(
            new Bench("async", 1, 1, 4), new Bench("sync", 1, 1, 4), new Bench("sync", 0.5, 1, 4))
        .map(Bench::serving)
        .toList();
  }
}
