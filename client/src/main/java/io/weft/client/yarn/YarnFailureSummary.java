package io.weft.client.yarn;

import com.google.common.base.Strings;
import io.weft.boot.ContainerMain;
import io.weft.core.ExitCodes;
import io.weft.core.job.Diagnostics;
import io.weft.core.status.JobState;
import io.weft.core.status.Summary;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;

/** What YARN alone can tell of an ended job, for when its master has left no summary. */
public final class YarnFailureSummary {
  private static final Pattern OUT_OF_MEMORY =
      Pattern.compile(
          "exited with +exitCode: (%s|%s)\\b"
              .formatted(ExitCodes.OUT_OF_HEAP, ContainerExitStatus.KILLED_EXCEEDED_PMEM));
  private static final Pattern NO_JAVA =
      Pattern.compile(
          "(?m): (/[^:\\n"
              + "]*/bin/java|/bin/java): (No such file or directory|Permission denied|cannot"
              + " execute.*)$");

  private static final Pattern EXIT_CODE = Pattern.compile("exited with +exitCode: (-?\\d+)");
  private static final Pattern YARNS_REASON = Pattern.compile("Diagnostics: (?:\\[[^]]*])?(.+)");

  private YarnFailureSummary() {}

  public static Summary of(ApplicationReport report) {
    // Only a master that was asked to stop finishes by itself with the status KILLED.
    boolean finished = report.getYarnApplicationState() == YarnApplicationState.FINISHED;
    JobState state =
        switch (report.getFinalApplicationStatus()) {
          case SUCCEEDED -> JobState.SUCCEEDED;
          case KILLED -> finished ? JobState.STOPPED : JobState.KILLED;
          default -> JobState.FAILED;
        };
    String diagnostics = Diagnostics.messageIn(Strings.nullToEmpty(report.getDiagnostics()));
    boolean masterFailed = report.getYarnApplicationState() == YarnApplicationState.FAILED;
    return Summary.bare(
        report.getApplicationId().toString(),
        state,
        masterFailed ? whyTheMasterFailed(diagnostics) : diagnostics);
  }

  public static String whyTheMasterFailed(String diagnostics) {
    Optional<String> refusal = ContainerMain.refusalIn(diagnostics);
    Matcher noJava = NO_JAVA.matcher(diagnostics);
    if (refusal.isPresent()) {
      return "The job's master cannot start. " + refusal.get();
    }
    if (noJava.find()) {
      return "The job's master cannot start. Its node cannot run %s: %s. Give --java-home the folder that holds bin/java."
          .formatted(noJava.group(1), noJava.group(2));
    }
    if (OUT_OF_MEMORY.matcher(diagnostics).find()) {
      return "The job's master ran out of memory. Raise --master-memory.\n" + diagnostics;
    }
    return Diagnostics.crashIn(diagnostics)
        .map(cause -> "The job's master failed: " + cause)
        .or(() -> howItEnded(diagnostics))
        .map(cause -> cause + "\nIts whole log is in yarn logs.")
        .orElse(diagnostics);
  }

  /**
   * Says how the last master exited, and then quotes YARN's diagnostics, which open with the count
   * of attempts and bury the reason. Empty if they give no exit code.
   */
  private static Optional<String> howItEnded(String diagnostics) {
    Matcher exit = EXIT_CODE.matcher(diagnostics);
    if (!exit.find()) {
      return Optional.empty();
    }
    int code = Integer.parseInt(exit.group(1));
    Matcher reason = YARNS_REASON.matcher(diagnostics);
    String how =
        code > ExitCodes.SIGNALLED
            ? "was killed by signal " + (code - ExitCodes.SIGNALLED) + "."
            : code < 0 && reason.find()
                ? "was ended by YARN: " + reason.group(1)
                : "exited with code " + code + ".";
    return Optional.of("The job's last master " + how + "\n" + diagnostics);
  }
}
