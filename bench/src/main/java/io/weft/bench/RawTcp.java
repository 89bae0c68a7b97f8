package io.weft.bench;

import com.google.common.io.ByteStreams;
import com.google.gson.JsonParser;
import io.weft.it.rig.Child;
import io.weft.it.rig.Waiting;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** What loopback itself can do. */
final class RawTcp {
  private static final int PING_BYTES = 64;

  private RawTcp() {}

  /** One stream of iperf3. */
  static double bytesPerSecond(Path folder) {
    try (Child server =
        new Child(
            folder, Map.of(), List.of("iperf3", "-s", "-1", "-B", "127.0.0.1", "--forceflush"))) {
      Waiting.await("iperf3")
          .failFast(server::requireAlive)
          .until(() -> server.out().contains("listening"));
      String report =
          Peers.run(folder, Map.of(), List.of("iperf3", "-c", "127.0.0.1", "-t", "1", "--json"))
              .out();
      return JsonParser.parseString(report)
              .getAsJsonObject()
              .getAsJsonObject("end")
              .getAsJsonObject("sum_received")
              .get("bits_per_second")
              .getAsDouble()
          / Byte.SIZE;
    }
  }

  /** Between two threads that block. */
  static double roundTripsPerSecond(Duration window) throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket near = new Socket(listener.getInetAddress(), listener.getLocalPort());
        Socket far = listener.accept()) {
      near.setTcpNoDelay(true);
      far.setTcpNoDelay(true);
      CompletableFuture<Void> echo = CompletableFuture.runAsync(() -> echo(far));
      byte[] ping = new byte[PING_BYTES];
      long began = System.nanoTime();
      long trips = 0;
      for (; System.nanoTime() - began < window.toNanos(); trips++) {
        near.getOutputStream().write(ping);
        ByteStreams.readFully(near.getInputStream(), ping);
      }
      near.shutdownOutput();
      echo.join();
      return trips * 1e9 / window.toNanos();
    }
  }

  private static void echo(Socket socket) {
    try {
      socket.getInputStream().transferTo(socket.getOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
