package io.weft.bench.yardstick;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.core.SplitMix64;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;

/**
 * The yardstick's server. A key, its weight and its AdaGrad sum share 16 bytes, so a look-up is one
 * cache miss.
 */
public final class BareServer {
  static final int WORKERS = 2;
  private static final int BITS = 22;
  private static final int KEYS_AT_ONCE = 256;

  private final long[] cells = new long[2 << BITS];
  private long exchanged;
  private long rows;
  private long servingNanos;

  /** Keeps the JIT from dropping reads whose only use is to fill the cache. */
  @SuppressWarnings("unused")
  private long touched;

  private BareServer() {}

  /**
   * Takes a file and a batch size. Prints the rows a second, the processor seconds of serving, the
   * keys exchanged and the workers' processor seconds.
   */
  public static void main(String[] args) throws IOException, InterruptedException {
    ServerSocketChannel listener =
        ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    List<Process> workers = new ArrayList<>();
    for (int i = 0; i < WORKERS; i++) {
      workers.add(
          new ProcessBuilder(
                  System.getProperty("java.home") + "/bin/java",
                  "-XX:+UseSerialGC",
                  "-cp",
                  System.getProperty("java.class.path"),
                  BareWorker.class.getName(),
                  args[0],
                  "" + i,
                  args[1],
                  "" + listener.socket().getLocalPort())
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start());
    }
    BareServer server = new BareServer();
    long began = System.nanoTime();
    List<Thread> links = new ArrayList<>();
    for (int i = 0; i < WORKERS; i++) {
      SocketChannel link = listener.accept();
      links.add(new Thread(() -> server.serve(link)));
      links.get(i).start();
    }
    for (Thread link : links) {
      link.join();
    }
    double seconds = (System.nanoTime() - began) / 1e9;
    double working = 0;
    for (Process worker : workers) {
      working += Double.parseDouble(new String(worker.getInputStream().readAllBytes(), UTF_8));
    }
    System.out.printf(
        "%s %s %s %s%n",
        server.rows / seconds, server.servingNanos / 1e9, server.exchanged, working);
  }

  private void serve(SocketChannel link) {
    ByteBuffer in = Frames.newBuffer();
    ByteBuffer out = Frames.newBuffer();
    long[] keys = new long[Frames.MOST_KEYS];
    float[] numbers = new float[Frames.MOST_KEYS];
    // A push names no keys: it goes to the places that its pull found, two exchanges ago.
    int[][] places = new int[2][Frames.MOST_KEYS];
    try {
      link.setOption(StandardSocketOptions.TCP_NODELAY, true);
      for (int turn = 0; Frames.read(link, in, Frames.HEAD_BYTES).getInt(0) >= 0; turn ^= 1) {
        int pushed = in.getInt();
        int pulled = in.getInt();
        int batchRows = in.getInt();
        Frames.read(link, in, Float.BYTES * pushed + Long.BYTES * pulled);
        in.asFloatBuffer().get(numbers, 0, pushed);
        in.position(Float.BYTES * pushed).asLongBuffer().get(keys, 0, pulled);
        synchronized (this) {
          push(places[turn], numbers, pushed);
          pull(keys, places[turn], numbers, pulled);
          exchanged += pulled;
          rows += batchRows;
        }
        out.clear().asFloatBuffer().put(numbers, 0, pulled);
        Frames.write(link, out, Float.BYTES * pulled);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    synchronized (this) {
      servingNanos += ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }
  }

  private void push(int[] places, float[] gradient, int count) {
    for (int i = 0; i < count; i++) {
      long row = cells[places[i] + 1];
      float g = gradient[i];
      float sum = Float.intBitsToFloat((int) (row >>> 32)) + g * g;
      float w = Float.intBitsToFloat((int) row) - 0.1f * g / (1 + (float) Math.sqrt(sum));
      cells[places[i] + 1] =
          ((long) Float.floatToRawIntBits(sum) << 32)
              | Integer.toUnsignedLong(Float.floatToRawIntBits(w));
    }
  }

  private void pull(long[] keys, int[] places, float[] weights, int count) {
    for (int from = 0; from < count; from += KEYS_AT_ONCE) {
      int to = Math.min(count, from + KEYS_AT_ONCE);
      long sum = 0;
      // This loop has no branch, so its cache misses overlap.
      for (int i = from; i < to; i++) {
        places[i] = (int) ((keys[i] * SplitMix64.GAMMA) >>> (Long.SIZE - BITS)) << 1;
        sum += cells[places[i]];
      }
      touched += sum;
      for (int i = from; i < to; i++) {
        int at = places[i];
        while (cells[at] != keys[i] && cells[at] != 0) {
          at = (at + 2) & (cells.length - 1);
        }
        cells[at] = keys[i];
        places[i] = at;
        weights[i] = Float.intBitsToFloat((int) cells[at + 1]);
      }
    }
  }
}
