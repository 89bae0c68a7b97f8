package io.weft.am.yarn;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.am.coordinator.common.Event;
import io.weft.core.Threads;
import io.weft.core.job.Kerberos;
import io.weft.core.net.TokenFile;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets new delegation tokens with the job's keytab, halfway through the life of the last ones. The
 * first fetch blocks the caller of {@link #start}, and later ones run on a thread of their own.
 */
// The task schedules its own next run, and catches what can go wrong.
@SuppressWarnings("FutureReturnValueIgnored")
final class TokenRenewal {
  private static final Logger LOG = LoggerFactory.getLogger(TokenRenewal.class);
  private static final Duration LONGEST_PAUSE = Duration.ofHours(12);
  private static final Duration LONGEST_RETRY = Duration.ofMinutes(1);

  /**
   * How long a starting master with no usable tokens keeps trying to get new ones. Training goes on
   * meanwhile. It is well below the time after which YARN gives up on a silent master.
   */
  private static final Duration LONGEST_WAIT_WITHOUT_TOKENS = Duration.ofMinutes(2);

  private final String principal;
  private final Configuration conf;
  private final Consumer<Credentials> onFresh;
  private final Consumer<Event> events;
  private final File keytab;
  private final ScheduledExecutorService thread = Threads.single("tokens");

  /** The tokens in use: at first those of the submission. */
  private Kerberos held;

  private boolean failing;

  TokenRenewal(
      String principal,
      Kerberos kerberos,
      Configuration conf,
      Consumer<Credentials> onFresh,
      Consumer<Event> events)
      throws IOException {
    this.principal = principal;
    this.held = kerberos;
    this.conf = conf;
    this.onFresh = onFresh;
    this.events = events;
    // The keytab's copy is readable only by its owner, and lies in the container's folder, which
    // YARN removes.
    keytab =
        Files.write(
                Files.createTempFile("weft-", ""),
                TokenFile.read().getSecretKey(new Text(Kerberos.KEYTAB)))
            .toFile();
  }

  /** Blocks until this process has new tokens: those that it was started with may have expired. */
  void start() throws IOException {
    Instant deadline = Instant.now().plus(LONGEST_WAIT_WITHOUT_TOKENS);
    while (true) {
      try {
        fetch();
        break;
      } catch (IOException e) {
        if (Instant.now().isBefore(held.stopBy())) {
          // The tokens from the job's submission are still valid, so start with those.
          onFailure(e);
          break;
        }
        if (Instant.now().isAfter(deadline)) {
          throw new IOException(why(e), e);
        }
        LOG.warn("New tokens could not be had.", e);
        Uninterruptibles.sleepUninterruptibly(LONGEST_WAIT_WITHOUT_TOKENS.dividedBy(24));
      }
    }
    scheduleNext();
  }

  private void renew() {
    try {
      fetch();
      failing = false;
    } catch (IOException | RuntimeException e) {
      onFailure(e);
    }
    scheduleNext();
  }

  private void onFailure(Exception e) {
    LOG.warn("New tokens could not be had.", e);
    if (Instant.now().isAfter(held.stopBy())) {
      events.accept(new Event.FailureForeseen(why(e)));
    } else if (!failing) {
      events.accept(new Event.Warned(why(e) + " It keeps trying."));
    }
    failing = true;
  }

  private String why(Exception e) {
    return "The master cannot get new delegation tokens as %s (%s), and the job's expire at %s."
        .formatted(principal, Throwables.getRootCause(e).getMessage(), held.expiry());
  }

  private void scheduleNext() {
    long life = held.tokensExpire() - held.tokensIssued();
    thread.schedule(
        this::renew,
        failing ? Math.min(LONGEST_RETRY.toMillis(), life / 20) : life / 2,
        TimeUnit.MILLISECONDS);
  }

  private void fetch() throws IOException {
    UserGroupInformation user =
        UserGroupInformation.loginUserFromKeytabAndReturnUGI(principal, keytab.getAbsolutePath());
    Credentials fresh = new Credentials();
    long now = System.currentTimeMillis();
    PrivilegedExceptionAction<Long> fetching = () -> fetchInto(fresh, user.getShortUserName(), now);
    long expires;
    try {
      expires = user.doAs(fetching);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    } finally {
      FileSystem.closeAllForUGI(user);
    }
    UserGroupInformation.getCurrentUser().addCredentials(fresh);
    held = new Kerberos(held.fileSystems(), now, expires);
    LOG.info("Got new delegation tokens as {}. They last until {}.", principal, held.expiry());
    onFresh.accept(fresh);
  }

  /**
   * Adds new tokens to {@code fresh}, and returns the time at which the first of them expires. Only
   * a token's renewer can learn that time, by renewing the token.
   */
  private long fetchInto(Credentials fresh, String renewer, long now)
      throws IOException, InterruptedException {
    for (String uri : held.fileSystems()) {
      FileSystem.get(URI.create(uri), conf).addDelegationTokens(renewer, fresh);
    }
    long first = now + 2 * LONGEST_PAUSE.toMillis();
    for (Token<?> token : fresh.getAllTokens()) {
      first = token.isManaged() ? Math.min(first, token.renew(conf)) : first;
    }
    return first;
  }
}
