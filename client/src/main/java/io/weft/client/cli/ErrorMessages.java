package io.weft.client.cli;

import com.google.common.base.Throwables;
import io.weft.core.job.Diagnostics;
import io.weft.data.file.MissingFileSystem;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.Optional;
import java.util.regex.Pattern;

/** Turns an exception into words for the user. */
public final class ErrorMessages {
  private static final Pattern STACK = Pattern.compile("\\R\\tat .*", Pattern.DOTALL);

  private ErrorMessages() {}

  public static String of(Throwable failure) {
    if (isMissingLogin(failure)) {
      return "This cluster uses Kerberos, and you have neither a ticket nor a token for it. Run"
          + " kinit, or give --principal and --keytab.";
    }
    Optional<String> missing = missingFileSystem(failure);
    if (missing.isPresent()) {
      return "A path cannot be used: " + missing.get();
    }
    if (failure instanceof IOException && isNetwork(failure)) {
      return "Cannot reach the file system: %s. Check that the NameNode is up, and that HADOOP_CONF_DIR names this cluster's configuration."
          .formatted(Diagnostics.brief(failure));
    }
    // Hadoop's servers put their own stack trace into the message.
    return STACK.matcher(Diagnostics.messageOf(failure)).replaceFirst("");
  }

  /**
   * If the failure is that a file system's classes are missing, a message that says what is missing
   * and what to do.
   */
  public static Optional<String> missingFileSystem(Throwable failure) {
    return MissingFileSystem.describe(failure)
        .map(
            missing ->
                missing
                    + ". Check the scheme, add the file system's jars to HADOOP_CLASSPATH, or set"
                    + " HADOOP_HOME to a Hadoop that has them.");
  }

  public static boolean isMissingLogin(Throwable failure) {
    return String.valueOf(failure.getMessage()).contains("Client cannot authenticate via");
  }

  private static boolean isNetwork(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .anyMatch(
            cause ->
                cause instanceof SocketException
                    || cause instanceof SocketTimeoutException
                    || cause instanceof UnknownHostException);
  }
}
