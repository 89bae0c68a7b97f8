package io.weft.core.job;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * What the master of a job on a secure cluster needs to know of its tokens.
 *
 * @param fileSystems the URIs of those that the job touches
 * @param tokensIssued when the first of their tokens to expire was issued, since 1970
 * @param tokensExpire the end of its life, beyond which it cannot be renewed; 0 if there is none
 */
public record Kerberos(List<String> fileSystems, long tokensIssued, long tokensExpire) {
  /** The keytab's name in the master's credentials, where it can be read without a token. */
  public static final String KEYTAB = "weft.keytab";

  private static final Duration LONGEST_MARGIN = Duration.ofMinutes(10);

  /** When a job that cannot get new tokens must stop, so that it can still write a checkpoint. */
  public Instant stopBy() {
    return Instant.ofEpochMilli(
        tokensExpire - Math.min(LONGEST_MARGIN.toMillis(), (tokensExpire - tokensIssued) / 3));
  }

  public String expiry() {
    return Instant.ofEpochMilli(tokensExpire).truncatedTo(ChronoUnit.SECONDS).toString();
  }
}
