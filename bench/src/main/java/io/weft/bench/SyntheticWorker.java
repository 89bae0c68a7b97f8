package io.weft.bench;

import io.weft.api.Table;
import io.weft.core.control.Assignment;
import io.weft.core.net.Transport;
import io.weft.ps.client.ServerClient;
import io.weft.ps.keys.Partitions;
import io.weft.ps.protocol.BatchGradient;
import io.weft.ps.protocol.WireFormat;
import io.weft.ps.table.Parameters;
import java.io.IOException;
import java.nio.LongBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;

/**
 * A worker that computes nothing. A step pushes, waits, and perhaps pulls the same keys and waits.
 */
final class SyntheticWorker implements ServerClient.Listener {
  /** The totals of one run. */
  record Run(long steps, long nanos, long longestStepNanos) {
    double stepsPerSecond() {
      return steps * 1e9 / nanos;
    }
  }

  /**
   * @param keys those of a step, by its number
   * @param goesOn by the number of the next step
   */
  record Load(LongFunction<long[]> keys, boolean pulls, LongPredicate goesOn) {
    static Load lasting(Duration window, LongFunction<long[]> keys, boolean pulls) {
      long end = System.nanoTime() + window.toNanos();
      return new Load(keys, pulls, step -> System.nanoTime() < end);
    }
  }

  private final Transport thread;
  private final int lane;
  private final Parameters gradient;
  private final Parameters weights;
  private final CompletableFuture<Void> claimed = new CompletableFuture<>();
  private final ServerClient client;
  private Runnable onAnswer = () -> {};
  private volatile CompletableFuture<?> awaited = claimed;
  private long batch;

  SyntheticWorker(Transport thread, Assignment.Servers servers, Table table, int lane) {
    this.thread = thread;
    this.lane = lane;
    gradient = new Parameters(List.of(table), Partitions.ALL);
    weights = new Parameters(List.of(table), Partitions.ALL);
    client =
        CompletableFuture.supplyAsync(
                () -> new ServerClient(thread, servers, List.of(table), 1, new int[] {lane}, this),
                thread)
            .join();
    claimed.join();
  }

  CompletableFuture<Run> run(Load load) {
    CompletableFuture<Run> result = new CompletableFuture<>();
    awaited = result;
    thread.execute(() -> step(load, new Run(0, 0, 0), result));
    return result;
  }

  @Override
  public void onClaimed(long[] cursors) {
    claimed.complete(null);
  }

  @Override
  public void onExchanged() {
    onAnswer.run();
  }

  @Override
  public void onBroken(String why) {
    awaited.completeExceptionally(new IOException("The server broke off."));
  }

  private void step(Load load, Run soFar, CompletableFuture<Run> result) {
    if (!load.goesOn().test(batch)) {
      result.complete(soFar);
      return;
    }
    long began = System.nanoTime();
    long[] keys = load.keys().apply(batch);
    gradient.keys().set(LongBuffer.wrap(keys), keys.length);
    gradient.fit();
    if (batch == 0) {
      Arrays.fill(gradient.values(0), 0.5f);
    }
    Runnable next =
        () -> {
          long took = System.nanoTime() - began;
          step(
              load,
              new Run(
                  soFar.steps() + 1,
                  soFar.nanos() + took,
                  Math.max(soFar.longestStepNanos(), took)),
              result);
        };
    onAnswer = load.pulls() ? () -> pull(next) : next;
    client.exchange(
        List.of(new BatchGradient(lane, 1, batch++, 1, 0, gradient)), List.of(), WireFormat.LATEST);
  }

  private void pull(Runnable next) {
    onAnswer = next;
    weights.keys().set(gradient.keys());
    client.exchange(List.of(), List.of(weights), WireFormat.LATEST);
  }
}
