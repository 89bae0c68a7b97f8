package io.weft.core.framework;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Where one container stands among a program's, for one start.
 *
 * @param workers all of the program's, in order of rank; likewise {@code servers}
 * @param index among the containers of its role
 * @param restarts how many starts came before this one
 * @param ports reserved for this start. After a restart of this container alone, its {@link Peer}
 *     has older ones
 */
public record RankPlacement(
    Job job,
    List<Peer> workers,
    List<Peer> servers,
    boolean isServer,
    int index,
    int restarts,
    int gpus,
    List<Integer> ports,
    Node node) {

  /**
   * What the user asked for.
   *
   * @param hasPortRange whether {@code --ports} was given
   * @param async whether {@code --mode async} was spelled out
   */
  public record Job(
      String application,
      List<String> command,
      int maxRestarts,
      boolean hasPortRange,
      boolean async) {}

  /** What only the container's own node can tell. A call may look a name up. */
  public interface Node {
    /**
     * A container's address for a framework that takes numbers. For one on this node it is the
     * address that the others reach, since frameworks pass on the address that they are given.
     */
    String addressOf(Peer peer);

    /** The interface that leads to the other containers; empty if all are on this node. */
    Optional<String> interfaceName();

    /** Whether the whole cluster runs on loopback, where nothing may listen on other interfaces. */
    boolean isLoopback();

    /** The address to listen on. */
    String bindAddress();

    /** The command of a small JVM with Weft's class path, up to its main class. */
    List<String> java();
  }

  private List<Peer> ownRole() {
    return isServer ? servers : workers;
  }

  Peer own() {
    return ownRole().get(index);
  }

  boolean isFirstWorker() {
    return !isServer && index == 0;
  }

  /**
   * The user's command as this container's one process. In a server's container the process only
   * serves, so nothing waits for it to end.
   */
  Launch launch(Map<String, String> environment) {
    return new Launch(!isServer, index, ownRole().size(), job.command(), environment);
  }
}
