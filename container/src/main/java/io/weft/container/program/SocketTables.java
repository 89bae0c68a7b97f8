package io.weft.container.program;

import com.google.common.base.Splitter;
import com.google.common.io.BaseEncoding;
import io.weft.container.host.ProcFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads from Linux's socket tables which TCP connections have been asked for and not answered. */
final class SocketTables {
  private static final List<Path> TABLES =
      List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"));
  private static final int REMOTE_COLUMN = 2;
  private static final int STATE_COLUMN = 3;
  private static final int INODE_COLUMN = 9;
  private static final String SYN_SENT = "02";

  private SocketTables() {}

  /** Where the processes are trying to connect. */
  static Set<InetSocketAddress> of(List<ProcessHandle> processes) throws IOException {
    Map<String, InetSocketAddress> bySocket = ofThisNode();
    return ProcFiles.descriptors(bySocket.isEmpty() ? List.of() : processes)
        .flatMap(descriptor -> Stream.ofNullable(bySocket.get(targetOf(descriptor))))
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
        InetAddress.getByAddress(address.array()), Integer.parseInt(cell.substring(colon + 1), 16));
  }

  private static String targetOf(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString();
    } catch (IOException closed) {
      return "";
    }
  }
}
