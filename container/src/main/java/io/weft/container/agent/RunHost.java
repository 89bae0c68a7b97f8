package io.weft.container.agent;

import io.weft.core.control.Assignment;
import io.weft.core.control.ClusterSpec;
import io.weft.core.control.TaskState;
import java.io.IOException;
import java.util.List;
import java.util.NavigableSet;

/**
 * The files, ports and processes of one run of a user's program. The methods that say that they
 * block are called on the background thread, one at a time, and the others on the agent's.
 */
public interface RunHost {
  /** Blocks. Fetches the run's checkpoint, if it has one, and may find that damaged. */
  void restore() throws IOException;

  /** Holds ports free until {@link #releasePorts}. There may be none to be had. */
  List<Integer> reservePorts() throws IOException;

  void releasePorts();

  /** Releases the ports and starts the processes. {@code onExit} runs whenever one ends. */
  RunProcesses start(ClusterSpec cluster, List<Integer> ports, Runnable onExit) throws IOException;

  /** The steps that the rank has finished writing on this node. */
  NavigableSet<Long> finishedSteps(int rank);

  /**
   * Blocks. Copies files into the transfer's folder.
   *
   * @param ranks those of this container
   * @param writers those of them whose steps count
   */
  TaskState.Transferred upload(
      List<Integer> ranks, List<Integer> writers, Assignment.Transfer transfer) throws IOException;

  /** Blocks. May remove the rank's steps before {@code saved}, if the disk needs the room. */
  void makeRoom(int rank, long saved);

  /** Blocks. Removes all of the run's files. */
  void removeFiles();
}
