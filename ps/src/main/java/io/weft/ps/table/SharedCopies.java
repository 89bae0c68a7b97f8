package io.weft.ps.table;

import io.weft.core.task.TaskThreads;
import java.nio.BufferUnderflowException;
import java.nio.FloatBuffer;

/** Copies floats between an array and a frame. A long copy is shared among the cores. */
public record SharedCopies(TaskThreads threads) {
  public void put(float[] source, int count, FloatBuffer out) {
    int at = out.position();
    out.position(at + count);
    threads.divide(
        count,
        share ->
            out.put(
                at + share.start(count),
                source,
                share.start(count),
                share.end(count) - share.start(count)));
  }

  public void get(FloatBuffer in, float[] target, int count) {
    if (in.remaining() < count) {
      throw new BufferUnderflowException();
    }
    int at = in.position();
    in.position(at + count);
    threads.divide(
        count,
        share ->
            in.get(
                at + share.start(count),
                target,
                share.start(count),
                share.end(count) - share.start(count)));
  }
}
