package io.weft.am.yarn;

import io.weft.am.coordinator.common.Event;
import io.weft.core.job.Kerberos;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Ends a job that has no keytab shortly before its delegation tokens expire, while it can still
 * write a checkpoint and say why it ended.
 */
final class TokenExpiry {
  private TokenExpiry() {}

  /**
   * Posts its events when they are due.
   *
   * @throws IOException if the tokens have expired already
   */
  static void watch(Kerberos kerberos, Consumer<Event> events) throws IOException {
    String why =
        "The job's delegation tokens expire at %s. With --principal and --keytab a job outlives them."
            .formatted(kerberos.expiry());
    long left = kerberos.tokensExpire() - System.currentTimeMillis();
    if (left <= 0) {
      throw new IOException(why);
    }
    long untilStop = Duration.between(Instant.now(), kerberos.stopBy()).toMillis();
    CompletableFuture.delayedExecutor(untilStop, TimeUnit.MILLISECONDS)
        .execute(() -> events.accept(new Event.FailureForeseen(why)));
    // If the last checkpoint is not committed in time, fail the job before the tokens expire.
    CompletableFuture.delayedExecutor((untilStop + 3 * left) / 4, TimeUnit.MILLISECONDS)
        .execute(() -> events.accept(new Event.Aborted(why)));
  }
}
