package io.weft.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import java.util.List;
import java.util.function.Predicate;
import org.junit.Test;

/**
 * Nodes whose GPUs fail the check before a task starts. No restart is allowed, and none is spent.
 */
public class UnfitNodesTest {
  private final Job job =
      new Job(Plan.of("async").with(Options.MAX_RESTARTS, 0).with(Options.START_TIMEOUT, "2m"));

  @Test
  public void theJobFindsTheOneGoodNodeAmongMany() {
    Node good = job.world.nodes.get(5);
    disable(Failure.Kind.GPUS_BROKEN, node -> node != good);

    job.succeeds();
    for (String worker : List.of("worker-0", "worker-1", "worker-2")) {
      assertThat(job.status(worker).host()).isEqualTo(good.name);
      assertThat(job.status(worker).restarts()).isZero();
    }
  }

  @Test
  public void whereEveryNodeIsBrokenItFailsAtOnceAndSaysWhyForEach() {
    disable(Failure.Kind.GPUS_BROKEN, node -> true);

    assertNamesEveryNode(job.fails(), "No node has the working GPUs");
    assertThat(job.world.now()).isLessThan(30_000);
  }

  @Test
  public void busyNodesAreTriedUntilTheStartTimeout() {
    disable(Failure.Kind.GPUS_BUSY, node -> true);

    assertNamesEveryNode(job.fails(), "waited 2 min (--start-timeout)");
    assertThat(job.world.now()).isBetween(120_000L, 130_000L);
    assertThat(job.messages(JobEvent.Type.FAILURE)).hasSameSizeAs(job.world.nodes);
  }

  @Test
  public void aBusyNodeThatComesFreeIsUsed() {
    disable(Failure.Kind.GPUS_BUSY, node -> job.world.now() < 60_000);

    assertThat(job.succeeds().recoveries()).hasSameSizeAs(job.world.nodes);
  }

  private void disable(Failure.Kind kind, Predicate<Node> where) {
    job.world.onAgentStart =
        agent -> {
          if (Role.of(agent.task) == Role.WORKER && where.test(agent.node)) {
            agent.disable(
                new Failure(kind, "could not get its GPUs", "The fault of " + agent.node.name));
          }
        };
  }

  private void assertNamesEveryNode(String diagnostics, String headline) {
    assertThat(diagnostics).contains(headline);
    job.world.nodes.forEach(
        node -> assertThat(diagnostics).contains("\n  %s: The fault of %1$s".formatted(node.name)));
  }
}
