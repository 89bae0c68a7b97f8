package io.weft.simulation.job.program;

import io.weft.container.agent.RunHost;
import io.weft.container.agent.RunProcesses;
import io.weft.core.control.Assignment;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.RunSpec;
import io.weft.core.control.TaskState;
import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.storage.StoredFile;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.StoredCheckpoint;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;

/**
 * One run's local files and ports, in memory. It is announced as a fact when the agent begins it,
 * which is where a test can plant a defect in it.
 */
public final class SimulatedRun implements RunHost {
  public final SimulatedAgent agent;
  public final RunSpec spec;
  final ProgramJob job;
  private final SimulatedCluster cluster;

  /** What it is to restore; null for nothing. */
  public String checkpoint;

  /** The finished steps of each rank. */
  public Map<Integer, TreeMap<Long, RankFile>> steps = new HashMap<>();

  /** Where a test can plant an agent that does not clear up. */
  public boolean keepsFiles;

  /** The same for one that does not kill. */
  public boolean sparesProcesses;

  /** Each rank's output, by name. */
  final Map<Integer, Map<String, RankFile>> output = new HashMap<>();

  long restoredStep;
  boolean holdsPorts;
  boolean hasFiles;

  /** Null until it is started. */
  SimulatedRank process;

  SimulatedRun(ProgramJob job, SimulatedAgent agent, RunSpec spec) {
    this.job = job;
    this.agent = agent;
    this.spec = spec;
    cluster = agent.cluster;
    checkpoint = spec.checkpoint();
    cluster.announce(this);
  }

  @Override
  public void restore() throws IOException {
    hasFiles = true;
    if (checkpoint == null) {
      return;
    }
    agent.background.pause(cluster.diskDelay());
    StoredCheckpoint found = cluster.hdfs.find(checkpoint).orElse(null);
    if (found == null || !found.isRestorable()) {
      throw new DamagedCheckpointException(checkpoint, "it is missing, or a checksum is wrong");
    }
    restoredStep = RankFile.allOf(found.files.values()).get(0).step();
  }

  @Override
  public List<Integer> reservePorts() {
    holdsPorts = true;
    return List.of(1, 2);
  }

  @Override
  public void releasePorts() {
    holdsPorts = false;
  }

  @Override
  public RunProcesses start(ClusterSpec group, List<Integer> ports, Runnable onExit) {
    releasePorts();
    process = new SimulatedRank(this, group);
    agent.onStarted(process, why -> onExit.run());
    cluster.announce(process);
    return process.asSeenByAgent();
  }

  @Override
  public NavigableSet<Long> finishedSteps(int rank) {
    return stepsOf(rank).navigableKeySet();
  }

  TreeMap<Long, RankFile> stepsOf(int rank) {
    return steps.computeIfAbsent(rank, none -> new TreeMap<>());
  }

  @Override
  public TaskState.Transferred upload(
      List<Integer> ranks, List<Integer> writers, Assignment.Transfer transfer) throws IOException {
    if (!(transfer instanceof Assignment.Transfer.Step step)) {
      return uploadOutput(ranks, transfer);
    }
    List<StoredFile> parts = new ArrayList<>();
    for (int rank : writers) {
      parts.add(uploadStep(rank, step.step(), step.folder()));
    }
    return new TaskState.Transferred(step.id(), parts, List.of(), null);
  }

  private StoredFile uploadStep(int rank, long step, String folder) throws IOException {
    RankFile file = stepsOf(rank).get(step);
    if (file == null) {
      throw new AssertionError(agent.task + " is to upload step " + step + ", which it lacks");
    }
    return write(folder, "rank-" + rank + ".zip", file);
  }

  private TaskState.Transferred uploadOutput(List<Integer> ranks, Assignment.Transfer transfer)
      throws IOException {
    List<StoredFile> parts = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (int rank : ranks) {
      for (Map.Entry<String, RankFile> file : output.getOrDefault(rank, Map.of()).entrySet()) {
        parts.add(write(transfer.folder(), agent.task + "-" + parts.size(), file.getValue()));
        names.add(file.getKey());
      }
    }
    return new TaskState.Transferred(transfer.id(), parts, names, null);
  }

  /** This disk is always full, so that a step that is still needed would be missed. */
  @Override
  public void makeRoom(int rank, long saved) {
    stepsOf(rank).headMap(saved).clear();
  }

  @Override
  public void removeFiles() {
    hasFiles = keepsFiles;
  }

  private StoredFile write(String folder, String name, RankFile file) throws IOException {
    agent.background.pause(cluster.diskDelay());
    cluster.hdfs.maybeFail();
    Map<String, byte[]> files = cluster.hdfs.staged.get(folder);
    if (files == null) {
      throw new FileNotFoundException(folder);
    }
    byte[] bytes = file.bytes();
    agent.background.emit(() -> files.put(name, bytes));
    return new StoredFile(name, bytes.length, Integer.toHexString(Arrays.hashCode(bytes)));
  }
}
