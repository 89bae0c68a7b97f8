package io.weft.simulation.scenario.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import io.weft.core.settings.Options;
import io.weft.core.status.JobEvent;
import io.weft.simulation.cluster.Node;
import io.weft.simulation.scenario.Scenario;
import java.util.List;
import java.util.function.Predicate;
import org.junit.Test;

/**
 * Nodes whose GPUs fail the check before a task starts. No restart is allowed, and none is spent.
 */
public class UnfitNodesTest {
  private final Scenario scenario =
      new Scenario(
          Scenario.gradient("async")
              .with(Options.MAX_RESTARTS, 0)
              .with(Options.START_TIMEOUT, "2m"));

  @Test
  public void theJobFindsTheOneGoodNodeAmongMany() {
    Node good = scenario.cluster.nodes.get(5);
    disable(Failure.Kind.GPUS_BROKEN, node -> node != good);

    scenario.succeeds();
    for (String worker : List.of("worker-0", "worker-1", "worker-2")) {
      assertThat(scenario.status(worker).host()).isEqualTo(good.name);
      assertThat(scenario.status(worker).restarts()).isZero();
    }
  }

  @Test
  public void whereEveryNodeIsBrokenItFailsAtOnceAndSaysWhyForEach() {
    disable(Failure.Kind.GPUS_BROKEN, node -> true);

    assertNamesEveryNode(scenario.fails(), "No node has the working GPUs");
    assertThat(scenario.cluster.now()).isLessThan(30_000);
  }

  @Test
  public void busyNodesAreTriedUntilTheStartTimeout() {
    disable(Failure.Kind.GPUS_BUSY, node -> true);

    assertNamesEveryNode(scenario.fails(), "waited 2 min (--start-timeout)");
    assertThat(scenario.cluster.now()).isBetween(120_000L, 130_000L);
    assertThat(scenario.messages(JobEvent.Type.FAILURE)).hasSameSizeAs(scenario.cluster.nodes);
  }

  @Test
  public void aBusyNodeThatComesFreeIsUsed() {
    disable(Failure.Kind.GPUS_BUSY, node -> scenario.cluster.now() < 60_000);

    assertThat(scenario.succeeds().recoveries()).hasSameSizeAs(scenario.cluster.nodes);
  }

  private void disable(Failure.Kind kind, Predicate<Node> where) {
    scenario.cluster.onAgentStart =
        agent -> {
          if (Role.of(agent.task) == Role.WORKER && where.test(agent.node)) {
            agent.disable(
                new Failure(kind, "could not get its GPUs", "The fault of " + agent.node.name));
          }
        };
  }

  private void assertNamesEveryNode(String diagnostics, String headline) {
    assertThat(diagnostics).contains(headline);
    scenario.cluster.nodes.forEach(
        node -> assertThat(diagnostics).contains("\n  %s: The fault of %1$s".formatted(node.name)));
  }
}
