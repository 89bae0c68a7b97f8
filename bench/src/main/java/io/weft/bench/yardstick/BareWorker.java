package io.weft.bench.yardstick;

import io.weft.core.SplitMix64;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Arrays;

/**
 * One of the yardstick's workers. It parses its part of the file as it trains, with two batches
 * under way.
 */
public final class BareWorker {
  private static final class Batch {
    final long[] keys = new long[Frames.MOST_KEYS];
    final int[] slots = new int[Frames.MOST_KEYS];
    final int[] ends = new int[Frames.MOST_KEYS];
    final float[] labels = new float[Frames.MOST_KEYS];
    int rows;
    int distinct;
  }

  private final RandomAccessFile file;
  private final long end;
  private final int batchRows;
  private final byte[] text = new byte[1 << 20];
  private final long[] entries = new long[Frames.MOST_KEYS];
  private final int[] index;
  private final float[] weights = new float[Frames.MOST_KEYS];
  private final float[] gradient = new float[Frames.MOST_KEYS];
  private int at;
  private int limit;
  private long next;

  /** Summed as any trainer sums it, though nothing reads it. */
  @SuppressWarnings("unused")
  private double loss;

  private BareWorker(String path, int share, int batchRows) throws IOException {
    this.batchRows = batchRows;
    index = new int[Integer.highestOneBit(batchRows * 64)];
    file = new RandomAccessFile(path, "r");
    end = lineStart(share + 1);
    next = lineStart(share);
  }

  /**
   * Takes the file, the worker's number, the batch size and the server's port. Prints its processor
   * seconds.
   */
  public static void main(String[] args) throws IOException {
    new BareWorker(args[0], Integer.parseInt(args[1]), Integer.parseInt(args[2]))
        .run(Integer.parseInt(args[3]));
    System.out.println(
        ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis() / 1e3);
  }

  private long lineStart(int share) throws IOException {
    if (share == 0) {
      return 0;
    }
    file.seek(file.length() * share / BareServer.WORKERS - 1);
    file.readLine();
    return file.getFilePointer();
  }

  private void run(int port) throws IOException {
    SocketChannel link =
        SocketChannel.open(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    link.setOption(StandardSocketOptions.TCP_NODELAY, true);
    link.setOption(StandardSocketOptions.SO_RCVBUF, 1 << 21);
    ByteBuffer frame = Frames.newBuffer();
    Batch[] batches = {new Batch(), new Batch()};
    for (int turn = 0, idle = 0; idle < 2; turn ^= 1) {
      Batch batch = batches[turn];
      int pushed = batch.distinct;
      int rows = batch.rows;
      Frames.read(link, frame, Float.BYTES * pushed).asFloatBuffer().get(weights, 0, pushed);
      compute(batch);
      number(batch, parse(batch));
      frame.clear().putInt(pushed).putInt(batch.distinct).putInt(rows);
      frame.asFloatBuffer().put(gradient, 0, pushed);
      int keysAt = Frames.HEAD_BYTES + Float.BYTES * pushed;
      frame.position(keysAt).asLongBuffer().put(batch.keys, 0, batch.distinct);
      Frames.write(link, frame, keysAt + Long.BYTES * batch.distinct);
      idle = batch.rows == 0 ? idle + 1 : 0;
    }
    Frames.write(link, frame.clear().putInt(-1), Frames.HEAD_BYTES);
  }

  private int parse(Batch batch) throws IOException {
    int count = 0;
    for (batch.rows = 0; batch.rows < batchRows && (at < limit || fill()); batch.rows++) {
      count = parseRow(batch, count);
    }
    return count;
  }

  private int parseRow(Batch batch, int before) {
    int count = before;
    int p = at;
    batch.labels[batch.rows] = text[p] == '1' ? 1 : 0;
    while (text[p] != ' ') {
      p++;
    }
    while (text[p++] == ' ') {
      long key = 0;
      for (int c = text[p++]; c != ':'; c = text[p++]) {
        key = key * 10 + c - '0';
      }
      entries[count++] = key + 1;
      // The value is always 1.
      p++;
    }
    at = p;
    batch.ends[batch.rows] = count;
    return count;
  }

  private boolean fill() throws IOException {
    if (next >= end) {
      return false;
    }
    at = 0;
    limit = (int) Math.min(text.length, end - next);
    file.seek(next);
    file.readFully(text, 0, limit);
    while (text[limit - 1] != '\n') {
      limit--;
    }
    next += limit;
    return true;
  }

  private void number(Batch batch, int count) {
    Arrays.fill(index, 0);
    int shift = Long.numberOfLeadingZeros(index.length - 1L);
    int distinct = 0;
    long[] keys = batch.keys;
    for (int i = 0; i < count; i++) {
      long key = entries[i];
      int cell = (int) ((key * SplitMix64.GAMMA) >>> shift);
      int slot = index[cell];
      while (slot != 0 && keys[slot - 1] != key) {
        cell = (cell + 1) & (index.length - 1);
        slot = index[cell];
      }
      if (slot == 0) {
        keys[distinct] = key;
        slot = ++distinct;
        index[cell] = slot;
      }
      batch.slots[i] = slot - 1;
    }
    batch.distinct = distinct;
  }

  private void compute(Batch batch) {
    Arrays.fill(gradient, 0, batch.distinct, 0);
    for (int row = 0, from = 0; row < batch.rows; from = batch.ends[row++]) {
      float score = 0;
      for (int i = from; i < batch.ends[row]; i++) {
        score += weights[batch.slots[i]];
      }
      double p = 1 / (1 + StrictMath.exp(-score));
      loss -= StrictMath.log(batch.labels[row] > 0 ? p : 1 - p);
      float error = (float) p - batch.labels[row];
      for (int i = from; i < batch.ends[row]; i++) {
        gradient[batch.slots[i]] += error;
      }
    }
  }
}
