package io.weft.client.yarn;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ErrorMessages;
import io.weft.client.cli.ExitCode;
import io.weft.core.HumanReadable;
import io.weft.core.Threads;
import io.weft.core.job.Diagnostics;
import io.weft.core.jvm.Preloading;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.Records;

/** The ResourceManager, with a deadline on every call. Safe for any thread. */
public final class YarnConnection implements AutoCloseable {
  private static final Duration DEADLINE = Duration.ofSeconds(45);

  private static final Pattern ID = Pattern.compile("application_\\d{1,18}_\\d{1,9}");

  private final YarnClient client;
  private final String address;
  private final ExecutorService calls = Threads.pool("weft-yarn");

  YarnConnection(YarnClient client, String address) {
    this.client = client;
    this.address = address;
  }

  public static YarnConnection connect(Configuration conf) {
    YarnClient client = YarnClient.createYarnClient();
    try {
      client.init(conf);
      client.start();
    } catch (RuntimeException e) {
      throw CommandException.refused(
          "Cannot set up a connection to YARN: %s. Check yarn-site.xml in HADOOP_CONF_DIR."
              .formatted(Diagnostics.brief(Throwables.getRootCause(e))));
    }
    return new YarnConnection(
        client,
        conf.getBoolean(YarnConfiguration.RM_HA_ENABLED, false)
            ? conf.get(YarnConfiguration.RM_HA_IDS)
            : conf.get(YarnConfiguration.RM_ADDRESS));
  }

  /** Has another thread load what a submission needs of YARN's client. Nothing is sent. */
  public static void preload(Configuration conf) {
    Preloading.start(
        () -> {
          connect(conf).close();
          return List.of(
              ApplicationId.newInstance(0, 0),
              Records.newRecord(ApplicationSubmissionContext.class),
              Resource.newInstance(0, 0));
        });
  }

  public static Optional<ApplicationId> idIn(String text) {
    return Optional.of(text).filter(ID.asMatchPredicate()).map(ApplicationId::fromString);
  }

  public static boolean hasEnded(ApplicationReport report) {
    return switch (report.getYarnApplicationState()) {
      case FINISHED, FAILED, KILLED -> true;
      default -> false;
    };
  }

  /** Empty if YARN has never heard of the application, or has forgotten it. */
  public Optional<ApplicationReport> report(ApplicationId id) {
    return call(
        yarn -> {
          try {
            return Optional.of(yarn.getApplicationReport(id));
          } catch (ApplicationNotFoundException e) {
            return Optional.empty();
          }
        });
  }

  public boolean isRunning(String application) {
    return idIn(application).flatMap(this::report).filter(report -> !hasEnded(report)).isPresent();
  }

  /** Returns once the application has ended; false if YARN does not know it. */
  public boolean kill(ApplicationId id, String diagnostics) {
    return call(
        yarn -> {
          try {
            yarn.killApplication(id, diagnostics);
            return true;
          } catch (ApplicationNotFoundException e) {
            return false;
          }
        });
  }

  /**
   * Makes a call within the deadline. A failure is thrown as a {@link CommandException}: a refusal
   * if YARN said no, and otherwise lost contact.
   */
  public <T> T call(Call<T> call) {
    Future<T> answer = calls.submit(() -> call.on(client));
    try {
      return Objects.requireNonNull(Uninterruptibles.getUninterruptibly(answer, DEADLINE));
    } catch (TimeoutException e) {
      answer.cancel(true);
      throw unreachable("no answer in " + HumanReadable.time(DEADLINE));
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      if (ErrorMessages.isMissingLogin(cause)) {
        throw CommandException.refused(ErrorMessages.of(cause));
      }
      if (cause instanceof YarnException || isDenial(cause)) {
        throw CommandException.refused("YARN refused: " + Diagnostics.brief(cause) + ".");
      }
      throw unreachable(Diagnostics.brief(cause));
    }
  }

  @Override
  public void close() {
    calls.shutdownNow();
    client.stop();
  }

  private static boolean isDenial(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .anyMatch(AccessControlException.class::isInstance);
  }

  private CommandException unreachable(String why) {
    return new CommandException(
        ExitCode.CONTACT_LOST,
        "Cannot reach the ResourceManager (%s): %s. Check that it is up, and that HADOOP_CONF_DIR names this cluster's configuration."
            .formatted(address, why));
  }

  /** One or more requests to the ResourceManager. */
  public interface Call<T> {
    T on(YarnClient yarn) throws IOException, YarnException;
  }
}
