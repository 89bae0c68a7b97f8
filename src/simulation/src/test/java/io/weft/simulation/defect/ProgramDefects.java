package io.weft.simulation.defect;

import io.weft.am.coordinator.common.Action;
import io.weft.am.coordinator.common.Event;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.RunStage;
import io.weft.core.control.TaskState;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.job.program.CommittedStepsAreWhole;
import io.weft.simulation.job.program.OneRestartPerFault;
import io.weft.simulation.job.program.OneRunOfARankCounts;
import io.weft.simulation.job.program.OutputIsWhole;
import io.weft.simulation.job.program.ProgramJob;
import io.weft.simulation.job.program.RanksRestoreTheNewestStep;
import io.weft.simulation.job.program.RunsLeaveNothingBehind;
import io.weft.simulation.job.program.SimulatedRun;
import io.weft.simulation.scenario.Scenario;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Defects of the master and the agent, for the invariants of a user's own program. */
final class ProgramDefects {
  private static final Failure CRASH = new Failure(Failure.Kind.CRASH, "crashed", "");

  static final List<PlantedDefect> ALL =
      List.of(
          new PlantedDefect(
              OneRunOfARankCounts.class,
              "an agent that keeps the steps of all its runs in one folder",
              ProgramDefects::pytorch,
              scenario -> {
                Map<String, SimulatedRun> first = new HashMap<>();
                scenario.onEach(
                    SimulatedRun.class,
                    run -> run.steps = first.computeIfAbsent(run.agent.task, task -> run).steps);
              },
              scenario -> {
                // The first run thus ends with steps that were never committed.
                scenario.awaitCheckpoints(1);
                scenario.faults.failWrites(60_000, 100);
                scenario.pass(4000);
                scenario.process("worker-1").crash();
                scenario.await(() -> !scenario.restarted().isEmpty());
                scenario.cluster.hdfs.failWrites(0, 0);
                scenario.faults.slowDown(scenario.process("worker-0"), 8, 20_000);
              }),
          new PlantedDefect(
              RanksRestoreTheNewestStep.class,
              "a master that does not notice its later checkpoints",
              ProgramDefects::pytorch,
              scenario ->
                  scenario.cluster.rewriteEvent =
                      event ->
                          event instanceof Event.Committed committed
                              ? new Event.Committed(
                                  committed.id(), scenario.cluster.hdfs.checkpoints.get(0).ref())
                              : event,
              ProgramDefects::crashAfterTwoCheckpoints),
          new PlantedDefect(
              RanksRestoreTheNewestStep.class,
              "an agent that does not fetch its checkpoint",
              ProgramDefects::pytorch,
              scenario ->
                  scenario.onEach(
                      SimulatedRun.class,
                      run -> run.checkpoint = run.spec.rank() == 2 ? null : run.checkpoint),
              ProgramDefects::crashAfterTwoCheckpoints),
          new PlantedDefect(
              CommittedStepsAreWhole.class,
              "a master that commits without the last writer",
              ProgramDefects::pytorch,
              scenario ->
                  rewriteCommits(
                      scenario,
                      old ->
                          new Action.Commit(
                              old.id(),
                              old.folder(),
                              old.step(),
                              null,
                              old.parts().subList(0, 2),
                              null,
                              List.of(),
                              null))),
          new PlantedDefect(
              CommittedStepsAreWhole.class,
              "a master that commits a step under the next one's number",
              ProgramDefects::pytorch,
              scenario ->
                  rewriteCommits(
                      scenario,
                      old ->
                          new Action.Commit(
                              old.id(),
                              old.folder(),
                              old.step() + 1,
                              null,
                              old.parts(),
                              null,
                              List.of(),
                              null))),
          new PlantedDefect(
              OutputIsWhole.class,
              "a master that takes a crash for a success",
              () -> CommonDefects.config(ProgramJob.of("plain", ProgramJob.Saving.RANK_ZERO)),
              scenario -> rewriteExits(scenario, exit -> ProgramExit.DONE),
              ProgramDefects::crashAfterTwoCheckpoints),
          new PlantedDefect(
              OutputIsWhole.class,
              "an agent that uploads only a rank's first file",
              ProgramDefects::pytorch,
              scenario -> rewriteStates(scenario, ProgramDefects::withOneOutputFile)),
          new PlantedDefect(
              OneRestartPerFault.class,
              "a master that blames the peers of a rank that crashed",
              ProgramDefects::pytorch,
              scenario ->
                  rewriteExits(
                      scenario,
                      exit ->
                          switch (exit.kind()) {
                            case FAILED -> new ProgramExit(ProgramExit.Kind.PEER_LOST, CRASH, "");
                            case PEER_LOST -> new ProgramExit(ProgramExit.Kind.FAILED, CRASH, "");
                            default -> exit;
                          }),
              ProgramDefects::crashAfterTwoCheckpoints),
          new PlantedDefect(
              OneRestartPerFault.class,
              "a master that restarts a program which is well",
              ProgramDefects::pytorch,
              scenario ->
                  rewriteExits(
                      scenario,
                      exit ->
                          exit.kind() == ProgramExit.Kind.DONE
                              ? new ProgramExit(ProgramExit.Kind.PORT_TAKEN, CRASH, "")
                              : exit)),
          new PlantedDefect(
              RunsLeaveNothingBehind.class,
              "an agent that does not remove a run's files",
              ProgramDefects::pytorch,
              scenario -> scenario.onEach(SimulatedRun.class, run -> run.keepsFiles = true),
              ProgramDefects::crashAfterTwoCheckpoints),
          new PlantedDefect(
              RunsLeaveNothingBehind.class,
              "an agent whose halted processes live on",
              ProgramDefects::pytorch,
              scenario -> scenario.onEach(SimulatedRun.class, run -> run.sparesProcesses = true),
              scenario -> {
                scenario.awaitCheckpoints(1);
                scenario.faults.freeze(scenario.process("worker-0"), 20_000);
                scenario.process("worker-1").crash();
              }));

  private ProgramDefects() {}

  private static SimulationConfig pytorch() {
    return CommonDefects.config(ProgramJob.of("pytorch", ProgramJob.Saving.EVERY_RANK));
  }

  private static void crashAfterTwoCheckpoints(Scenario scenario) {
    scenario.awaitCheckpoints(2);
    scenario.process("worker-1").crash();
  }

  private static TaskState.Program withOneOutputFile(TaskState.Program old) {
    TaskState.Transferred sent = old.transferred();
    return sent == null || sent.names().isEmpty()
        ? old
        : new TaskState.Program(
            old.run(),
            old.stage(),
            old.steps(),
            new TaskState.Transferred(
                sent.id(), sent.parts().subList(0, 1), sent.names().subList(0, 1), null));
  }

  private static void rewriteCommits(Scenario scenario, UnaryOperator<Action.Commit> change) {
    scenario.cluster.rewriteActions =
        actions ->
            actions.stream()
                .map(action -> action instanceof Action.Commit old ? change.apply(old) : action)
                .toList();
  }

  private static void rewriteExits(Scenario scenario, UnaryOperator<ProgramExit> change) {
    rewriteStates(
        scenario,
        old ->
            old.stage() instanceof RunStage.Ended ended
                ? new TaskState.Program(
                    old.run(),
                    new RunStage.Ended(ended.cluster(), change.apply(ended.exit())),
                    old.steps(),
                    old.transferred())
                : old);
  }

  private static void rewriteStates(Scenario scenario, UnaryOperator<TaskState.Program> change) {
    scenario.cluster.rewriteEvent =
        event -> {
          if (!(event instanceof Event.Reported reported
              && reported.report().state() instanceof TaskState.Program state)) {
            return event;
          }
          Message.AgentReport old = reported.report();
          return new Event.Reported(
              new Message.AgentReport(
                  old.container(),
                  old.task(),
                  old.agentPid(),
                  old.gpus(),
                  old.incarnation(),
                  old.pid(),
                  change.apply(state),
                  old.failure()),
              reported.newLink());
        };
  }
}
