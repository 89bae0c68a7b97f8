package io.weft.it.secure;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Status;
import io.weft.it.rig.Waiting;
import java.io.File;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;

/** Connects, without the secret, to every port on which a test's own job listens. Linux only. */
final class UnauthenticatedClients {
  private UnauthenticatedClients() {}

  /** Returns once each has sent noise and been dropped. */
  static void sendNoise(Status job) throws IOException {
    Set<Integer> ports = new TreeSet<>(portsOf(job.masterPid()));
    for (Status.Task task : job.tasks()) {
      ports.addAll(portsOf(task.pid()));
      ports.addAll(portsOf(task.agentPid()));
    }
    assertThat(ports)
        .as("the master's two, the server's, and each agent's")
        .hasSize(3 + job.tasks().size());
    Random random = new Random(9);
    for (int port : ports) {
      for (int i = 0; i < 20; i++) {
        byte[] noise = new byte[6000];
        random.nextBytes(noise);
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
          socket.setSoTimeout((int) Waiting.DEADLINE.toMillis());
          socket.getOutputStream().write(noise);
          assertThat(socket.getInputStream().readAllBytes()).hasSizeLessThan(500);
        } catch (SocketException reset) {
          assertThat(reset).isNotInstanceOf(ConnectException.class);
        }
      }
    }
  }

  private static List<Integer> portsOf(long pid) throws IOException {
    Set<String> open = new HashSet<>();
    for (File descriptor : new File("/proc/" + pid + "/fd").listFiles()) {
      try {
        open.add(Files.readSymbolicLink(descriptor.toPath()).toString());
      } catch (IOException closed) {
        continue;
      }
    }
    List<Integer> ports = new ArrayList<>();
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        String[] cells = line.strip().split(" +");
        if (cells[3].equals("0A") && open.contains("socket:[" + cells[9] + "]")) {
          ports.add(Integer.parseInt(cells[1].replaceFirst(".*:", ""), 16));
        }
      }
    }
    return ports;
  }
}
