package io.weft.ps.table;

import io.weft.api.Table;
import io.weft.core.settings.Options;
import io.weft.core.training.LearningSettings;
import java.nio.FloatBuffer;
import java.util.Arrays;

/**
 * One sparse table's place in the rows of its {@link SparseGroup}: its weights, then each of the
 * optimizer's states, and then the number of the row's last update if the optimizer needs that.
 */
final class SparseTable {
  /** A row records the number of its last update modulo this, so that a float holds it exactly. */
  private static final int STAMPS = 1 << 24;

  /** The table's place in the trainer's list. */
  final int number;

  /** Where the table starts in a row, in bytes. */
  final int offset;

  /** How many floats it has there. */
  final int stride;

  final int width;
  final Optimizer optimizer;
  private final InitialWeights first;
  private final boolean stamped;

  /** One for each thread. */
  private final OptimizerBuffer[] buffers;

  private final float[] initial;
  private int now;

  SparseTable(int number, Table table, int offset, LearningSettings learning, int threads) {
    this.number = number;
    this.offset = offset;
    width = table.width();
    optimizer = new Optimizer(learning, table);
    first = new InitialWeights(learning.options().get(Options.SEED), table);
    stamped = optimizer.needsElapsed();
    stride = width * (1 + optimizer.states()) + (stamped ? 1 : 0);
    buffers = new OptimizerBuffer[threads];
    Arrays.setAll(buffers, thread -> new OptimizerBuffer(width));
    initial = new float[stride];
  }

  /**
   * Fills in a new row. It is not penalized for the updates before it existed, which would wipe out
   * its initial weights.
   */
  void initialize(long address, long key, long updatesSoFar) {
    first.fill(key, 0, initial, 0, width);
    if (stamped) {
      initial[stride - 1] = (float) (updatesSoFar % STAMPS);
    }
    NativeMemory.write(initial, 0, address + offset, stride);
  }

  /** Copies out the weights of {@code count} slots, whose rows are at these addresses. */
  void read(long[] addresses, int from, int count, float[] out) {
    NativeMemory.gather(addresses, 0, count, offset, width, out, from * width);
  }

  /** Writes the weights of a key that has no row. */
  void readInitial(long key, int slot, float[] out) {
    first.fill(key, 0, out, slot * width, width);
  }

  /** The floats of the optimizer's state, which follow a row's weights. */
  int stateFloats() {
    return width * optimizer.states();
  }

  /** Gives a row the next state of those that an earlier job saved. */
  void inherit(long address, FloatBuffer states, float[] scratch, double batchRatio) {
    NativeMemory.read(address + offset, scratch, 0, width);
    states.get(scratch, width, stateFloats());
    for (int j = 0; j < width; j++) {
      optimizer.inherit(scratch, j, width, batchRatio);
    }
    NativeMemory.write(scratch, 0, address + offset, width + stateFloats());
  }

  /** Called once for each update, before its rows. */
  void begin(Step step) {
    optimizer.begin(step);
    now = (int) (step.number() % STAMPS);
  }

  /** Applies the gradient of {@code count} slots, whose rows are at these addresses. */
  void update(int thread, long[] addresses, int from, int count, float[] gradient) {
    OptimizerBuffer buffer = buffers[thread];
    int rowsAtOnce = buffer.capacity() / width;
    for (int start = 0; start < count; start += rowsAtOnce) {
      int rows = Math.min(rowsAtOnce, count - start);
      for (int part = 0; part <= optimizer.states(); part++) {
        NativeMemory.gather(addresses, start, rows, offsetOf(part), width, buffer.part(part), 0);
      }
      if (stamped) {
        restamp(addresses, start, rows, buffer);
      }
      optimizer.apply(buffer, gradient, (from + start) * width, rows * width);
      for (int part = 0; part <= optimizer.states(); part++) {
        NativeMemory.scatter(buffer.part(part), addresses, start, rows, offsetOf(part), width);
      }
    }
  }

  /** Tells the buffer how many updates each row has missed, and records this one. */
  private void restamp(long[] addresses, int start, int rows, OptimizerBuffer buffer) {
    int stamp = offset + (stride - 1) * Float.BYTES;
    float[] elapsed = buffer.elapsed;
    float current = now;
    for (int i = 0; i < rows; i++) {
      elapsed[i] = (now - (int) NativeMemory.getFloat(addresses[start + i] + stamp)) & (STAMPS - 1);
      NativeMemory.putFloat(addresses[start + i] + stamp, current);
    }
    for (int i = rows - 1; width > 1 && i >= 0; i--) {
      Arrays.fill(elapsed, i * width, (i + 1) * width, elapsed[i]);
    }
  }

  private int offsetOf(int part) {
    return offset + part * width * Float.BYTES;
  }
}
