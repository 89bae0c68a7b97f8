package io.weft.core.training;

import com.google.common.primitives.Doubles;
import com.google.common.primitives.Longs;
import io.weft.core.features.Packed;
import java.nio.DoubleBuffer;
import java.util.Arrays;

/**
 * The weights of positive and negative rows by their score, from which come AUC, PR-AUC and
 * calibration. It has a bin for each distinct score. Once those are too many it drops the scores'
 * last bits, one at a time, so it is as fine as its size allows however closely the scores lie
 * together. For one thread.
 */
public final class ScoreHistogram {
  private static final int MOST_WAITING = 1 << 16;

  private final int capacity;
  private int droppedBits;
  private int size;

  /** Rising. Each is a score's bits, changed so that they sort as the scores do. */
  private int[] keys = {};

  /** For each bin, the weight of its positive rows and then that of its negative ones. */
  private double[] weights = {};

  /** What has been added since the last merge: each a key, and then its place in the weights. */
  private long[] waiting = {};

  private double[] waitingWeights = {};
  private int waitingCount;

  /** Keeps at most so many bins. */
  public ScoreHistogram(int capacity) {
    this.capacity = capacity;
  }

  public void add(float score, double positive, double negative) {
    // Adding zero turns -0 into 0.
    addKey(flipNegative(Float.floatToIntBits(score + 0f)), positive, negative);
  }

  /** Takes in what another histogram has {@linkplain #pack packed}. */
  public void add(Packed other) {
    DoubleBuffer in = other.unpack();
    if (in.hasRemaining()) {
      droppedBits = Math.max(droppedBits, (int) in.get());
    }
    while (in.hasRemaining()) {
      addKey((int) in.get(), in.get(), in.get());
    }
  }

  public Packed pack() {
    DoubleBuffer out = DoubleBuffer.allocate(1 + 3 * size()).put(droppedBits);
    for (int bin = 0; bin < size; bin++) {
      out.put(keys[bin]).put(positive(bin)).put(negative(bin));
    }
    return size == 0 ? Packed.NONE : Packed.of(out.array());
  }

  /** The number of bins, which are in the order of their scores. Call it before reading them. */
  public int size() {
    if (waitingCount > 0) {
      merge();
    }
    return size;
  }

  /** The middle of a bin. */
  public float score(int bin) {
    return Float.intBitsToFloat(flipNegative(keys[bin] | ((1 << droppedBits) >> 1)));
  }

  public double positive(int bin) {
    return weights[2 * bin];
  }

  public double negative(int bin) {
    return weights[2 * bin + 1];
  }

  private static int flipNegative(int bits) {
    return bits ^ ((bits >> 31) >>> 1);
  }

  private void addKey(int key, double positive, double negative) {
    waiting = Longs.ensureCapacity(waiting, waitingCount + 1, waitingCount);
    waitingWeights = Doubles.ensureCapacity(waitingWeights, 2 * waiting.length, 0);
    waitingWeights[2 * waitingCount] = positive;
    waitingWeights[2 * waitingCount + 1] = negative;
    waiting[waitingCount] = ((long) key << Integer.SIZE) | waitingCount;
    if (++waitingCount == MOST_WAITING) {
      merge();
    }
  }

  private void merge() {
    Arrays.sort(waiting, 0, waitingCount);
    int[] oldKeys = keys;
    double[] old = weights;
    int oldSize = size;
    keys = new int[oldSize + waitingCount];
    weights = new double[2 * keys.length];
    size = 0;
    for (int bin = 0, next = 0; bin < oldSize || next < waitingCount; ) {
      if (next == waitingCount
          || (bin < oldSize && oldKeys[bin] <= waiting[next] >> Integer.SIZE)) {
        append(oldKeys[bin], old, bin++);
      } else {
        append((int) (waiting[next] >> Integer.SIZE), waitingWeights, (int) waiting[next++]);
      }
    }
    waitingCount = 0;
    while (size > capacity) {
      droppedBits++;
      int finer = size;
      size = 0;
      for (int bin = 0; bin < finer; bin++) {
        append(keys[bin], weights, bin);
      }
    }
  }

  private void append(int exactKey, double[] source, int place) {
    int key = exactKey & (-1 << droppedBits);
    if (size > 0 && keys[size - 1] == key) {
      weights[2 * size - 2] += source[2 * place];
      weights[2 * size - 1] += source[2 * place + 1];
    } else {
      System.arraycopy(source, 2 * place, weights, 2 * size, 2);
      keys[size++] = key;
    }
  }
}
