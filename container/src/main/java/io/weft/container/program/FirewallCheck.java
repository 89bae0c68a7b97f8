package io.weft.container.program;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.io.BaseEncoding;
import io.weft.core.HumanReadable;
import io.weft.core.control.Failure;
import io.weft.core.jvm.ProcFiles;
import io.weft.core.net.Hosts;
import io.weft.core.settings.Options;
import io.weft.core.settings.PortRange;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices a program whose connection to a peer's node goes unanswered, on which it would hang for
 * minutes. Its task is then moved. That cannot help if the port is outside {@code --ports}: some
 * libraries, such as gloo and NCCL, cannot be told which ports to listen on. Whether a firewall
 * lies between the nodes is known only once they have tried, so this watches their attempts and
 * makes none of its own. On the agent's thread.
 */
final class FirewallCheck {
  /** By then the kernel has sent its request five times. */
  static final Duration UNANSWERED_LIMIT = Duration.ofSeconds(20);

  private static final Logger LOG = LoggerFactory.getLogger(FirewallCheck.class);
  private static final Duration LOOK_EVERY = Duration.ofSeconds(4);

  private static final Path KERNEL_PORTS = Path.of("/proc/sys/net/ipv4/ip_local_port_range");

  private final @Nullable PortRange range;
  private final List<String> peers;
  private final boolean firstStart;
  private final Supplier<List<ProcessHandle>> processes;
  private final Map<InetSocketAddress, Duration> firstSeen = new HashMap<>();
  private Duration nextLook = Duration.ZERO;

  /**
   * Watches one start of a program.
   *
   * @param range that of {@code --ports}, if it is given
   * @param peers the names of the nodes that the program must reach; none for no check
   * @param firstStart if not, the nodes may have reached each other before, and may do so again
   */
  FirewallCheck(
      @Nullable PortRange range,
      List<String> peers,
      boolean firstStart,
      Supplier<List<ProcessHandle>> processes) {
    this.range = range;
    this.peers = peers;
    this.firstStart = firstStart;
    this.processes = processes;
  }

  /** Why the program should be given up, if it should. {@code now} is from a steady clock. */
  Optional<Failure> blocked(Duration now) {
    if (peers.isEmpty() || now.compareTo(nextLook) < 0) {
      return Optional.empty();
    }
    nextLook = now.plus(LOOK_EVERY);
    try {
      Set<InetSocketAddress> pending = SocketTables.of(processes.get());
      firstSeen.keySet().retainAll(pending);
      for (InetSocketAddress remote : pending) {
        if (range != null || kernelPorts().contains(remote.getPort())) {
          firstSeen.putIfAbsent(remote, now);
        }
      }
    } catch (IOException e) {
      LOG.warn("Could not look at the program's connections: {}", e.toString());
      return Optional.empty();
    }
    return firstSeen.entrySet().stream()
        .filter(seen -> now.minus(seen.getValue()).compareTo(UNANSWERED_LIMIT) >= 0)
        .map(Map.Entry::getKey)
        .flatMap(
            remote ->
                peers.stream()
                    .filter(peer -> Hosts.resolvesTo(peer, remote.getAddress()))
                    .map(peer -> failure(peer, remote.getPort())))
        .findFirst();
  }

  /** Without {@code --ports} a program's tasks listen on these, and other services on the rest. */
  private static PortRange kernelPorts() throws IOException {
    List<String> ends =
        Splitter.on(CharMatcher.whitespace())
            .omitEmptyStrings()
            .splitToList(Files.readAllLines(KERNEL_PORTS).get(0));
    return new PortRange(Integer.parseInt(ends.get(0)), Integer.parseInt(ends.get(1)));
  }

  private Failure failure(String peer, int port) {
    String cause =
        "had no answer for %s from %s on port %s"
            .formatted(HumanReadable.time(UNANSWERED_LIMIT), peer, port);
    if (range == null || range.contains(port)) {
      return new Failure(
          Failure.Kind.NODE, cause, "Check that no firewall between the nodes blocks that port.");
    }
    return new Failure(
        firstStart ? Failure.Kind.FATAL : Failure.Kind.NODE,
        "%s, which is outside %s %s".formatted(cause, Options.PORTS.flag(), range),
        "A library of the program chose that port. gloo and NCCL always do, and XGBoost does unless"
            + " it is passed dmlc_worker_port. Have the firewall open the ports of"
            + " net.ipv4.ip_local_port_range between the nodes, or run with one worker.");
  }

  /**
   * Reads from Linux's socket tables which TCP connections have been asked for and not answered.
   */
  private static final class SocketTables {
    private static final List<Path> TABLES =
        List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"));
    private static final int REMOTE_COLUMN = 2;
    private static final int STATE_COLUMN = 3;
    private static final int INODE_COLUMN = 9;
    private static final String SYN_SENT = "02";

    /** Where the processes are trying to connect. */
    static Set<InetSocketAddress> of(List<ProcessHandle> processes) throws IOException {
      Map<String, InetSocketAddress> bySocket = ofThisNode();
      return ProcFiles.descriptors(bySocket.isEmpty() ? List.of() : processes)
          .flatMap(descriptor -> Stream.ofNullable(bySocket.get(ProcFiles.targetOf(descriptor))))
          .collect(Collectors.toSet());
    }

    /** By the name that a process's descriptor has for the socket. */
    private static Map<String, InetSocketAddress> ofThisNode() throws IOException {
      Map<String, InetSocketAddress> found = new HashMap<>();
      for (Path table : TABLES) {
        for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
          List<String> cells = Splitter.on(' ').omitEmptyStrings().splitToList(line);
          if (cells.get(STATE_COLUMN).equals(SYN_SENT)) {
            found.put("socket:[" + cells.get(INODE_COLUMN) + "]", parse(cells.get(REMOTE_COLUMN)));
          }
        }
      }
      return found;
    }

    /** The kernel prints an address in hexadecimal, as 32-bit words in the machine's byte order. */
    private static InetSocketAddress parse(String cell) throws UnknownHostException {
      int colon = cell.indexOf(':');
      ByteBuffer printed = ByteBuffer.wrap(BaseEncoding.base16().decode(cell.substring(0, colon)));
      ByteBuffer address = ByteBuffer.allocate(printed.remaining()).order(ByteOrder.nativeOrder());
      while (printed.hasRemaining()) {
        address.putInt(printed.getInt());
      }
      return new InetSocketAddress(
          InetAddress.getByAddress(address.array()),
          Integer.parseInt(cell.substring(colon + 1), 16));
    }
  }
}
