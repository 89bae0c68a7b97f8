package io.weft.ps;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.weft.core.control.TaskState;
import io.weft.ps.ServerFixture.Client;
import io.weft.ps.table.Parameters;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.Test;

/** Servers and clients, with frames held back at the worst moments. */
public class OnceAndOnlyOnceTest {
  @Test
  public void aRepeatedBatchIsAcknowledgedAndDropped() {
    for (ServerFixture fixture : oneLaneInEachMode()) {
      Client worker = fixture.claim(1, 0);
      worker.push(0, 0, 10, 1);
      worker.push(0, 1, 10, 2);
      worker.push(0, 0, 10, 100);
      worker.push(0, 1, 10, 100);
      assertThat(worker.answers).isEqualTo(4);
      assertThat(fixture.rows()).containsOnly(20L);
      assertThat(fixture.sum()).isEqualTo(3);
    }
  }

  @Test
  public void aGapIsRefused() {
    for (ServerFixture fixture : oneLaneInEachMode()) {
      Client worker = fixture.claim(1, 0);
      worker.push(0, 0, 10, 1);
      worker.push(0, 2, 10, 100);
      assertThat(worker.broken).isTrue();
      assertThat(fixture.sum()).isEqualTo(1);
      assertThat(fixture.claim(1, 0).cursors).containsExactly(1);
    }
  }

  @Test
  public void aLaneThatWasNotClaimedTakesNoPush() {
    ServerFixture fixture = new ServerFixture("async", 1, 2, 4).serving();
    Client worker = fixture.claim(1, 0);
    worker.push(1, 0, 10, 1);
    assertThat(worker.broken).isTrue();
    assertThat(fixture.rows()).containsOnly(0L);
  }

  @Test
  public void aFreshServerServesNothing() {
    ServerFixture fixture = new ServerFixture("async", 1, 1, 4);
    assertThat(fixture.claimIn(0, 1, 0).broken).isTrue();
    fixture.order(0, ServerFixture.GENERATION);
    fixture.order(1, ServerFixture.GENERATION);

    Client early = fixture.claim(1, 0);
    assertThat(early.broken).isTrue();
    assertThat(early.cursors).isNull();
    assertThat(fixture.servers.get(2).progress()).isNull();

    fixture.order(2, ServerFixture.GENERATION);
    assertThat(fixture.claim(1, 0).cursors).containsExactly(0);
  }

  @Test
  public void anotherGenerationIsRefusedEvenInMidSession() {
    ServerFixture fixture = new ServerFixture("async", 1, 1, 4).serving();
    assertThat(fixture.claimIn(ServerFixture.GENERATION - 1, 1, 0).broken).isTrue();
    assertThat(fixture.claimIn(ServerFixture.GENERATION + 1, 1, 0).broken).isTrue();
    Client worker = fixture.claim(1, 0);
    worker.push(0, 0, 10, 1);

    IntStream.range(0, 3).forEach(server -> fixture.order(server, ServerFixture.GENERATION + 1));
    fixture.claimIn(ServerFixture.GENERATION + 1, 1, 0);
    worker.push(0, 0, 10, 1);

    assertThat(worker.broken).isTrue();
    assertThat(fixture.rows()).containsOnly(0L);
  }

  @Test
  public void repeatedOrOlderOrdersDropNothing() {
    ServerFixture fixture = new ServerFixture("async", 1, 1, 4).serving();
    fixture.claim(1, 0).push(0, 0, 10, 1);
    fixture.order(0, ServerFixture.GENERATION);
    fixture.order(1, ServerFixture.GENERATION - 1);
    assertThat(fixture.sum()).isEqualTo(1);
  }

  @Test
  public void aQuorumStepIsDividedByTheRowsThatArrivedAndALateBatchJoinsTheNext() {
    ServerFixture fixture = new ServerFixture("sync", 0.6, 5, 2).serving();
    Client quick = fixture.claim(1, 0, 1, 2, 3);
    Client late = fixture.claim(1, 4);
    quick.push(0, 0, 1, 8);
    quick.push(1, 0, 2, 8);
    assertThat(fixture.rows()).containsOnly(0L);
    quick.push(2, 0, 5, 16);
    assertThat(fixture.rows()).containsOnly(8L);
    assertThat(fixture.descent()).isEqualTo(-32f / 8);

    late.push(4, 0, 10, 60);
    quick.push(0, 1, 3, 20);
    assertThat(late.answers).isZero();
    quick.push(1, 1, 3, 80);
    assertThat(late.answers).isEqualTo(1);
    assertThat(fixture.rows()).containsOnly(24L);
    // Three batches of the job's ten were done, so the rate has fallen to 0.7.
    assertThat(fixture.descent()).isCloseTo(-4 - 0.7f * 160 / 16, within(1e-5f));
  }

  @Test
  public void aStepThatReachedOnlyOneServerIsFinishedByTheNextOwner() {
    ServerFixture fixture = new ServerFixture("sync", 1, 2, 4).serving();
    Client survivor = fixture.claim(1, 0);
    Client dying = fixture.claim(1, 1);
    survivor.push(0, 0, 1, 1);
    dying.push(1, 0, 1, 2);
    survivor.push(0, 1, 1, 4);
    dying.stall(1, 2).push(1, 1, 1, 8);
    assertThat(fixture.rows()).containsExactly(4L, 2L, 2L);

    Client successor = fixture.claim(2, 1);
    assertThat(successor.cursors).containsExactly(1);
    Parameters asOfTheStep = successor.pull(1);
    assertThat(ServerFixture.only(asOfTheStep, 0)).isEqualTo(3);
    assertThat(ServerFixture.only(asOfTheStep, 1)).isEqualTo(-1.5f);
    successor.push(1, 1, 1, 8);

    assertThat(survivor.answers).isEqualTo(2);
    assertThat(fixture.rows()).containsOnly(4L);
    assertThat(fixture.sum()).isEqualTo(15);
    assertThat(fixture.descent()).isEqualTo(-1.5f - 0.75f * 12 / 2);
  }

  @Test
  public void weightsOfAStepThatIsGoneOrYetToComeAreRefused() {
    ServerFixture fixture = new ServerFixture("sync", 1, 1, 4).serving();
    Client worker = fixture.claim(1, 0);
    worker.push(0, 0, 1, 1);
    worker.push(0, 1, 1, 1);
    for (long step : new long[] {0, 3}) {
      Client reader = fixture.claim(0);
      reader.pull(step);
      assertThat(reader.broken).isTrue();
    }
  }

  @Test
  public void anOldOwnersLateBatchesAreRefusedOnceItsLaneIsClaimed() {
    ServerFixture fixture = new ServerFixture("async", 1, 1, 4).serving();
    Client old = fixture.claim(1, 0);
    old.push(0, 0, 10, 1);
    old.stall(1, 2).push(0, 1, 10, 2);
    old.stall(0, 1, 2).push(0, 2, 10, 100);
    old.push(0, 3, 10, 100);

    Client successor = fixture.claim(2, 0);
    assertThat(successor.cursors).containsExactly(1);
    old.resume();
    assertThat(old.broken).isTrue();
    assertThat(fixture.rows()).containsExactly(20L, 10L, 10L);
    assertThat(fixture.claim(1, 0).broken).isTrue();

    successor.push(0, 1, 10, 2);
    successor.push(0, 2, 10, 4);
    successor.push(0, 3, 10, 8);
    assertThat(fixture.rows()).containsOnly(40L);
    assertThat(fixture.sum()).isEqualTo(15);
  }

  @Test
  public void serversThatHearOfDifferentLanesFirstApplyTheSameQuorum() {
    ServerFixture fixture = new ServerFixture("sync", 0.67, 3, 1).serving();
    List<Client> workers = IntStream.range(0, 3).mapToObj(lane -> fixture.claim(1, lane)).toList();
    // Each server hears of a different two lanes first, and two are a quorum.
    for (int lane = 0; lane < 3; lane++) {
      workers.get(lane).stall(lane).push(lane, 0, 1 << lane, 6 << lane);
    }
    assertThat(fixture.rows()).containsExactly(6L, 0L, 0L);

    workers.get(1).resume();
    workers.get(2).resume();
    assertThat(fixture.rows()).containsOnly(6L);
    assertThat(fixture.descent()).isCloseTo(-36f / 6, within(1e-5f));

    // Alone it is no quorum, but the other lanes have ended.
    workers.get(0).resume();
    assertThat(workers).allMatch(worker -> worker.answers == 1);
    assertThat(fixture.stages).containsOnly(new TaskState.Stage.Finished());
    assertThat(fixture.sum()).isEqualTo(42);
    assertThat(fixture.descent()).isCloseTo(-6 - 6f / 3, within(1e-5f));
  }

  @Test
  public void aQuorumDecisionThatDiedWithItsWorkerIsPassedOnByTheNext() {
    ServerFixture fixture = new ServerFixture("sync", 0.5, 2, 2).serving();
    fixture.claim(1, 0).stall(1, 2).push(0, 0, 1, 1);
    assertThat(fixture.rows()).containsExactly(1L, 0L, 0L);

    Client successor = fixture.claim(2, 0, 1);
    assertThat(successor.cursors).containsExactly(0, 0);
    successor.push(1, 0, 2, 2);
    successor.push(0, 0, 1, 1);

    assertThat(successor.answers).isEqualTo(2);
    assertThat(fixture.descent()).isEqualTo(-1 - 0.75f);
  }

  @Test
  public void aLoneWorkerSendsEveryLaneOfAStepBeforeAnyAnswer() {
    int lanes = 256;
    ServerFixture fixture = new ServerFixture("sync", 1, lanes, 1).serving();
    Client survivor = fixture.claim(1, IntStream.range(0, lanes).toArray());
    for (int lane = 0; lane < lanes; lane++) {
      assertThat(survivor.answers).isZero();
      survivor.push(lane, 0, 1, 1);
    }
    assertThat(survivor.answers).isEqualTo(lanes);
    assertThat(fixture.sum()).isEqualTo(lanes);
    assertThat(fixture.descent()).isEqualTo(-1);
  }

  private static List<ServerFixture> oneLaneInEachMode() {
    return Stream.of(
            new ServerFixture("async", 1, 1, 4),
            new ServerFixture("sync", 1, 1, 4),
            new ServerFixture("sync", 0.5, 1, 4))
        .map(ServerFixture::serving)
        .toList();
  }
}
