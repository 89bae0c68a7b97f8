package io.weft.boot;

import java.io.IOException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What YARN starts first in every container, in a short-lived JVM. It refuses to go on if the
 * container's Java is too old, or if its Weft is not the release that submitted the job. Otherwise
 * it writes the options for the JVM of the master or the agent.
 */
public final class ContainerMain {
  /** Starts a line of standard error, the end of which YARN puts in its diagnostics. */
  private static final String MARK = "Weft refuses this container. ";

  private static final int MISCONFIGURED = 78;

  private ContainerMain() {}

  /**
   * The arguments are the version of the Weft that submitted the job, and the file for the options.
   */
  public static void main(String[] args) throws IOException {
    String container = "the container on " + System.getenv("NM_HOST");
    if (ThisJava.isTooOld()) {
      refuse(
          ThisJava.tooOldMessage(container)
              + " Name a newer one on the nodes with --java-home, or ship one with --archives"
              + " jdk.tar.gz#jdk --java-home jdk.");
    }
    if (!args[0].equals(Version.CURRENT)) {
      refuse(
          String.format(
              "The job was submitted by Weft %s, and %s has Weft %s, from %s. Take that off the"
                  + " container's class path.",
              args[0],
              container,
              Version.CURRENT,
              ContainerMain.class.getProtectionDomain().getCodeSource().getLocation()));
    }
    RuntimeJar.call("io.weft.core.jvm.LaunchOptions", "writeForContainer", args[1]);
  }

  /** Why a container was refused, if YARN's diagnostics of it say that it was. */
  public static Optional<String> refusalIn(String diagnostics) {
    Matcher line = Pattern.compile(Pattern.quote(MARK) + "(.*)").matcher(diagnostics);
    return line.find() ? Optional.of(line.group(1)) : Optional.empty();
  }

  private static void refuse(String why) {
    System.err.println(MARK + why);
    System.exit(MISCONFIGURED);
  }
}
