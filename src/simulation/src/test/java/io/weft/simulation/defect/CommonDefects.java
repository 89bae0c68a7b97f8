package io.weft.simulation.defect;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Event;
import io.weft.core.control.Assignment;
import io.weft.core.control.Failure;
import io.weft.core.settings.Options;
import io.weft.core.status.JobState;
import io.weft.simulation.cluster.SimulatedJob;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.invariant.FailuresAreJustified;
import io.weft.simulation.invariant.NeverAHang;
import io.weft.simulation.invariant.NoWaitingForFallbackTimers;
import io.weft.simulation.invariant.NothingLeftBehind;
import io.weft.simulation.invariant.SurvivorsAreLeftAlone;
import io.weft.simulation.job.gradient.GradientJob;
import io.weft.simulation.scenario.Scenario;
import java.util.List;
import java.util.function.Predicate;

/** Defects of the master and the agents, for the invariants that hold for every kind of job. */
final class CommonDefects {
  static final List<PlantedDefect> ALL =
      List.of(
          new PlantedDefect(
              NeverAHang.class,
              "a master that never ends the job",
              CommonDefects::config,
              scenario -> drop(scenario, Action.Finish.class::isInstance)),
          new PlantedDefect(
              NoWaitingForFallbackTimers.class,
              "a master that forgets to order the validation",
              CommonDefects::config,
              scenario ->
                  drop(
                      scenario,
                      action ->
                          action instanceof Action.Send send
                              && send.orders().assignment() instanceof Assignment.Validate)),
          new PlantedDefect(
              NothingLeftBehind.class,
              "a master that forgets a container that it no longer needs",
              CommonDefects::config,
              scenario -> drop(scenario, Action.Release.class::isInstance),
              scenario -> {
                scenario.awaitCheckpoints(1);
                scenario.faults.scale(2);
              }),
          new PlantedDefect(
              NothingLeftBehind.class,
              "a master that leaves the folders of dropped checkpoints",
              () -> Scenario.gradient("sync"),
              scenario -> drop(scenario, Action.Discard.class::isInstance),
              scenario -> {
                for (int crash = 0; crash < 2; crash++) {
                  scenario.await(() -> scenario.cluster.status().state() == JobState.RUNNING);
                  int before = scenario.cluster.hdfs.staged.size();
                  scenario.cluster.runUntil(() -> scenario.cluster.hdfs.staged.size() > before);
                  scenario.crashAndAwait("server-0");
                }
              }),
          new PlantedDefect(
              NothingLeftBehind.class,
              "an agent that waits for YARN to kill it",
              () -> {
                SimulationConfig config = config();
                config.killTime = 60_000;
                return config;
              },
              scenario -> scenario.cluster.onAgentStart = agent -> agent.ignoresExit = true),
          new PlantedDefect(
              SurvivorsAreLeftAlone.class,
              "a master that does not hear its healthy tasks",
              () -> Scenario.gradient("sync"),
              scenario ->
                  scenario.cluster.rewriteEvent =
                      event ->
                          event instanceof Event.HeartbeatReceived received
                              ? new Event.AgentHeard(received.container())
                              : event),
          new PlantedDefect(
              SurvivorsAreLeftAlone.class,
              "a master that gives a healthy task's container back",
              CommonDefects::config,
              scenario ->
                  scenario.cluster.rewriteActions =
                      actions ->
                          actions.stream().anyMatch(Action.Commit.class::isInstance)
                              ? List.of(new Action.Release(scenario.status("worker-0").container()))
                              : actions),
          new PlantedDefect(
              FailuresAreJustified.class,
              "a master that charges a preemption as a crash",
              () -> config().with(Options.MAX_RESTARTS, 0),
              scenario ->
                  scenario.cluster.rewriteEvent =
                      event ->
                          event instanceof Event.ContainerEnded ended
                              ? new Event.ContainerEnded(
                                  ended.container(), new Failure(Failure.Kind.CRASH, "crashed", ""))
                              : event,
              scenario -> {
                scenario.awaitCheckpoints(1);
                scenario.faults.preempt(scenario.agent("server-0").container, 0);
              }),
          new PlantedDefect(
              FailuresAreJustified.class,
              "a master that stops the job unasked",
              CommonDefects::config,
              scenario ->
                  scenario.cluster.rewriteEvent =
                      event -> event instanceof Event.Pruned ? new Event.StopAsked() : event));

  private CommonDefects() {}

  /** Trains for about 10 s. */
  static SimulationConfig config() {
    return config(GradientJob.even("sync", 1, 6, 10, 4)).with(Options.SERVERS, 2);
  }

  static SimulationConfig config(SimulatedJob job) {
    return new SimulationConfig(job).with(Options.WORKERS, 3).with(Options.CHECKPOINT_EVERY, "1s");
  }

  private static void drop(Scenario scenario, Predicate<Action> forgotten) {
    scenario.cluster.rewriteActions =
        actions -> actions.stream().filter(forgotten.negate()).toList();
  }
}
