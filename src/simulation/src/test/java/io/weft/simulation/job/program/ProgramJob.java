package io.weft.simulation.job.program;

import io.weft.am.coordinator.common.Action;
import io.weft.container.agent.Agent;
import io.weft.container.agent.ProgramAgent;
import io.weft.core.control.Assignment;
import io.weft.core.control.Assignment.Program.ProgramCommand;
import io.weft.core.framework.Framework;
import io.weft.core.framework.Frameworks;
import io.weft.core.job.JobType;
import io.weft.core.settings.Options;
import io.weft.core.status.JobState;
import io.weft.core.task.Background;
import io.weft.core.task.ProgressMonitor;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.fault.Fault;
import io.weft.simulation.job.JobKind;
import io.weft.simulation.job.Situation;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;

/**
 * A user's program that computes {@code steps} steps and saves after every {@code saveEvery}.
 *
 * @param async whether its workers wait only for the servers, and not for each other
 * @param ranksPerWorker how many ranks one worker's container has
 */
public record ProgramJob(
    Framework framework,
    int servers,
    boolean async,
    int ranksPerWorker,
    Saving saving,
    int steps,
    int saveEvery)
    implements JobKind {

  /** How the program saves its steps. */
  public enum Saving {
    RANK_ZERO,
    EVERY_RANK,
    CHECKPOINT_FILE
  }

  /** One rank in each worker, no server, and a save after every third of 24 steps. */
  public static ProgramJob of(String framework, Saving saving) {
    Framework named =
        Frameworks.ALL.stream().filter(each -> each.toString().equals(framework)).findAny().get();
    return new ProgramJob(named, 0, false, 1, saving, 24, 3);
  }

  public static ProgramJob draw(Random random) {
    // Few frameworks let one rank rejoin, and that takes a rare fault, so those are drawn more
    // often.
    List<Framework> choices = new ArrayList<>(Frameworks.ALL);
    Frameworks.ALL.stream()
        .filter(each -> each.rejoinDelay().isPresent())
        .forEach(each -> choices.addAll(List.of(each, each)));
    Framework framework = choices.get(random.nextInt(choices.size()));
    int servers =
        switch (framework.servers()) {
          case NONE -> 0;
          case OPTIONAL -> random.nextInt(3);
          case REQUIRED -> 1 + random.nextInt(2);
        };
    Saving saving = Saving.values()[random.nextInt(Saving.values().length)];
    boolean onlyChiefComputes = framework.firstWorkerDecides() && servers > 0;
    return new ProgramJob(
        framework,
        servers,
        framework.rejoinDelay().isPresent() && random.nextInt(4) > 0,
        framework.ranksPerWorker(random.nextInt(3)),
        onlyChiefComputes && saving == Saving.EVERY_RANK ? Saving.RANK_ZERO : saving,
        12 + random.nextInt(16),
        1 + random.nextInt(4));
  }

  /** Whether the first worker does all the steps, and the other workers only serve it. */
  boolean onlyChiefComputes() {
    return framework.firstWorkerDecides() && servers > 0;
  }

  @Override
  public JobType type() {
    return new JobType.Program();
  }

  @Override
  public void configure(SimulationConfig config) {
    config
        .with(Options.FRAMEWORK, framework)
        .with(Options.SERVERS, servers)
        .with(Options.CHECKPOINT_WRITERS, saving == Saving.EVERY_RANK ? "all" : "rank0")
        .with(Options.PROGRESS_TIMEOUT, "25s");
    if (async) {
      config.with(Options.MODE, "async");
    }
    if (saving == Saving.CHECKPOINT_FILE) {
      config.with(Options.CHECKPOINT_FILE, "model.bin");
    }
    config.batchTime = 400;
  }

  /** An undisturbed program computes for 6 to 14 s. A plain one has a fixed size. */
  @Override
  public void drawSize(SimulationConfig config, Random random) {
    int most = 1 + random.ints(2, 0, 4).max().orElseThrow();
    boolean elastic = framework.isCollective() && random.nextBoolean();
    config.with(Options.WORKERS, (elastic ? 1 + random.nextInt(most) : most) + ":" + most);
    config.batchTime = (6000 + random.nextInt(8000)) / steps;
  }

  @Override
  public Agent newAgent(SimulatedAgent host) {
    Executor own = outcome -> host.background.emit(() -> host.thread.execute(outcome));
    ProgressMonitor monitor = new ProgressMonitor(() -> host.now() * 1_000_000);
    return new ProgramAgent(
        host,
        new Background(null, host.background, own, monitor),
        spec -> new SimulatedRun(this, host, spec));
  }

  @Override
  public List<Invariant> ownInvariants(SimulatedCluster cluster) {
    return List.of(
        new OneRunOfARankCounts(this, cluster),
        new RanksRestoreTheNewestStep(cluster),
        new CommittedStepsAreWhole(this),
        new OutputIsWhole(this, cluster),
        new OneRestartPerFault(cluster),
        new RunsLeaveNothingBehind());
  }

  @Override
  public List<Fault> ownFaults() {
    return List.of(ProgramFault.values());
  }

  @Override
  public List<Situation> ownSituations() {
    List<Situation> situations = new ArrayList<>();
    for (Framework each : Frameworks.ALL) {
      situations.add(
          Situation.atEnd(
              each + "_SUCCEEDED",
              (cluster, summary) -> summary.state() == JobState.SUCCEEDED && framework == each));
    }
    situations.addAll(
        List.of(
            Situation.of("CHECKPOINT_DISCARDED", Action.Discard.class),
            Situation.of("CHECKPOINT_SET_ASIDE", Action.SetAside.class),
            Situation.of("RESTORED", SimulatedRank.class, rank -> rank.run.restoredStep > 0),
            Situation.of(
                "COLLECTIVE_RANK_RESTARTED_ALONE",
                SimulatedRank.class,
                rank -> framework.isCollective() && rank.wasRestartedAlone()),
            Situation.of(
                "PLAIN_RANK_RESTARTED_ALONE",
                SimulatedRank.class,
                rank -> !framework.isCollective() && rank.wasRestartedAlone()),
            Situation.of(
                "STARTED_WITH_FEWER",
                SimulatedRank.class,
                rank -> rank.group.workers().size() < rank.previousWorkers()),
            Situation.of(
                "GREW_AGAIN",
                SimulatedRank.class,
                rank -> rank.previousWorkers() > 0 && rank.isGrowth()),
            Situation.of(
                "STACKS_SAVED",
                Action.Send.class,
                send ->
                    send.orders().assignment() instanceof Assignment.Program program
                        && program.command() == ProgramCommand.DUMP_AND_HALT)));
    return situations;
  }

  /** A rank that hangs after its peers have ended fails the job, as the manual says. */
  @Override
  public boolean justifies(SimulatedCluster cluster, String diagnostics) {

    return diagnostics.contains("after its peers ended")
        && cluster.processes.stream()
            .anyMatch(process -> process instanceof SimulatedRank rank && rank.wasHeldUp);
  }
}
