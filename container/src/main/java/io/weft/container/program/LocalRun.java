package io.weft.container.program;

import io.weft.container.agent.AgentHost;
import io.weft.container.agent.ProgramAgent;
import io.weft.container.agent.RunHost;
import io.weft.container.agent.RunProcesses;
import io.weft.container.host.ContainerEnvironment;
import io.weft.core.Json;
import io.weft.core.control.Assignment;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.RunSpec;
import io.weft.core.control.TaskState;
import io.weft.core.framework.Peer;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobSpec;
import io.weft.core.job.ShippedSettings;
import io.weft.core.net.Ports;
import io.weft.core.settings.Options;
import io.weft.core.storage.StoredFile;
import io.weft.core.task.Background;
import io.weft.core.task.ProgressMonitor;
import io.weft.data.plan.RankShares;
import io.weft.engine.HadoopDisk;
import java.io.File;
import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NavigableSet;
import java.util.concurrent.Executor;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a user's program on this node: its folder, its reserved ports and its processes. */
public final class LocalRun implements RunHost {
  private static final Logger LOG = LoggerFactory.getLogger(LocalRun.class);
  private static final int MOST_STEPS_KEPT = 1000;

  private final ProcessEnvironment environment;
  private final Background background;
  private final RunSpec run;
  private final RunFolder folder;
  private final CheckpointTransfer transfers;
  private final List<ServerSocketChannel> reserved = new ArrayList<>();

  private LocalRun(ProcessEnvironment environment, Background background, RunSpec run) {
    this.environment = environment;
    this.background = background;
    this.run = run;
    folder = environment.home().run(run.id());
    transfers = new CheckpointTransfer(background.disk(), background.monitor()::markProgress);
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
    return new ProgramAgent(host, background, run -> new LocalRun(environment, background, run));
  }

  @Override
  public void restore() throws IOException {
    Files.createDirectories(folder.root());
    if (run.checkpoint() != null) {
      for (int rank : environment.restorers(run)) {
        transfers.restore(run.checkpoint(), rank, folder.restored(rank));
        LOG.info("Restored {} into {}.", run.checkpoint(), folder.restored(rank));
      }
    }
    String name = environment.job().settings().find(Options.CHECKPOINT_FILE).orElse(null);
    if (name == null) {
      return;
    }
    Path file = Path.of(name).toAbsolutePath();
    Path saved = folder.restored(environment.restorers(run).get(0)).resolve(name);
    Files.createDirectories(file.getParent());
    // What an earlier run left may be half written, and the other ranks do not have it.
    RunFolder.remove(file);
    if (Files.exists(saved)) {
      Files.copy(saved, file);
      LOG.info("Put --checkpoint-file back at {}.", file);
    }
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
    LocalProcesses processes =
        new LocalProcesses(environment, run, cluster, ports, background.ownerThread());
    // As late as possible, since any other process may take them from now on.
    releasePorts();
    processes.start(onExit);
    return processes;
  }

  @Override
  public NavigableSet<Long> finishedSteps(int rank) {
    return folder.steps(rank).navigableKeySet();
  }

  @Override
  public StoredFile upload(int rank, long step, String into) throws IOException {
    Path files = folder.steps(rank).get(step);
    if (files == null) {
      throw new IOException("the program removed step " + step + " before it was copied");
    }
    return transfers.uploadStep(files, rank, into);
  }

  @Override
  public TaskState.Transferred uploadOutput(List<Integer> ranks, Assignment.Transfer transfer)
      throws IOException {
    List<Path> outputs = ranks.stream().map(folder::output).toList();
    return transfers.uploadOutput(outputs, environment.task(), transfer);
  }

  /** The program may still want its earlier steps, so they go only when they must. */
  @Override
  public void makeRoom(int rank, long saved) {
    File disk = folder.root().toFile();
    Deque<Path> earlier = new ArrayDeque<>(folder.steps(rank).headMap(saved).values());
    while (!earlier.isEmpty()
        && (earlier.size() > MOST_STEPS_KEPT || disk.getUsableSpace() < disk.getTotalSpace() / 4)) {
      LOG.info("Removing {}, to make room on the local disk.", earlier.peek());
      RunFolder.remove(earlier.remove());
    }
  }

  @Override
  public void removeFiles() {
    RunFolder.remove(folder.root());
  }
}
