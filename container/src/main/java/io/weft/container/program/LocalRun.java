package io.weft.container.program;

import io.weft.container.agent.AgentHost;
import io.weft.container.agent.ProgramAgent;
import io.weft.container.agent.RunHost;
import io.weft.container.agent.RunProcesses;
import io.weft.container.checkpoint.CheckpointTransfer;
import io.weft.container.checkpoint.RunFolder;
import io.weft.container.host.ContainerEnvironment;
import io.weft.container.metrics.TensorBoardOutput;
import io.weft.core.Json;
import io.weft.core.control.Assignment.Transfer;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.RunSpec;
import io.weft.core.control.TaskState;
import io.weft.core.framework.Peer;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobSpec;
import io.weft.core.job.ShippedSettings;
import io.weft.core.net.Ports;
import io.weft.core.settings.Options;
import io.weft.core.task.Background;
import io.weft.core.task.ProgressMonitor;
import io.weft.data.plan.RankShares;
import io.weft.engine.HadoopDisk;
import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.concurrent.Executor;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;

/** One run of a user's program on this node: its folder, its reserved ports and its processes. */
public final class LocalRun implements RunHost {

  private final ProcessEnvironment environment;
  private final Background background;
  private final RunSpec run;
  private final RunFolder folder;
  private final RunFiles files;
  private final TensorBoardOutput tensorBoard;
  private final List<ServerSocketChannel> reserved = new ArrayList<>();

  /** Null until they are started. The background thread reads it too. */
  private volatile @Nullable LocalProcesses processes;

  private LocalRun(
      ProcessEnvironment environment,
      Background background,
      TensorBoardOutput tensorBoard,
      RunSpec run) {
    this.tensorBoard = tensorBoard;
    this.environment = environment;
    this.background = background;
    this.run = run;
    folder = environment.home().run(run.id());
    files =
        new RunFiles(
            environment,
            run,
            new CheckpointTransfer(background.disk(), background.monitor()::markProgress));
  }

  /** Sets up what all runs share: the program's home, the background thread and the input. */
  public static ProgramAgent newAgent(
      AgentHost host, JobSpec job, List<String> gpus, Executor agentThread) throws IOException {
    ProgramHome home = ProgramHome.create();
    ProcessEnvironment environment =
        new ProcessEnvironment(host.identity().task(), job, home, gpus);
    Configuration conf = ShippedSettings.inContainer(job);
    if (!job.settings().get(Options.INPUT_PATHS).isEmpty()) {
      String shares = Files.readString(Path.of(JobFiles.localized(JobFiles.SHARES)));
      InputService.start(Json.read(shares, RankShares.class), conf, home.socket());
    }

    Background background =
        new Background(
            new HadoopDisk(() -> conf), agentThread, new ProgressMonitor(System::nanoTime));
    TensorBoardOutput tensorBoard = new TensorBoardOutput(job.settings(), conf);
    return new ProgramAgent(
        host, background, run -> new LocalRun(environment, background, tensorBoard, run));
  }

  @Override
  public void restore() throws IOException {
    files.restore();
  }

  @Override
  public List<Integer> reservePorts() throws IOException {
    Ports ports = Ports.of(ContainerEnvironment.name(), environment.job().settings());
    while (reserved.size() < Peer.PORTS) {
      reserved.add(ports.reserve());
    }
    return reserved.stream().map(socket -> socket.socket().getLocalPort()).toList();
  }

  @Override
  public void releasePorts() {
    reserved.forEach(IOUtils::closeQuietly);
  }

  @Override
  public RunProcesses start(ClusterSpec cluster, List<Integer> ports, Runnable onExit)
      throws IOException {
    LocalProcesses made =
        new LocalProcesses(
            environment,
            run,
            cluster,
            ports,
            files.savedFiles(),
            tensorBoard.watch(environment.task()),
            background.ownerThread());
    // As late as possible, since any other process may take them from now on.
    releasePorts();
    made.start(onExit);
    processes = made;
    return made;
  }

  @Override
  public NavigableSet<Long> finishedSteps(int rank) {
    return folder.steps(rank).navigableKeySet();
  }

  @Override
  public TaskState.Transferred upload(List<Integer> ranks, List<Integer> writers, Transfer transfer)
      throws IOException {
    LocalProcesses started = processes;
    if (started == null) {
      throw new IOException("the program has not started here");
    } else if (transfer instanceof Transfer.Step step) {
      return files.uploadStep(writers, step, started);
    }
    return transfer instanceof Transfer.Output output
        ? files.uploadOutput(ranks, output, started)
        : files.uploadLastStep(writers, (Transfer.LastStep) transfer);
  }

  @Override
  public void makeRoom(int rank, long saved) {
    files.makeRoom(rank, saved);
  }

  @Override
  public void removeFiles() {
    RunFolder.remove(folder.root());
  }
}
