package io.weft.am.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.Failure;
import io.weft.core.control.Failure.Kind;
import io.weft.core.control.Role;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.junit.Test;

/** Exit statuses, with diagnostics worded as Hadoop 3.4.3 words them. */
public class ContainerExitsTest {
  private static final String OVER_LIMIT =
      "[2026-01-05 10:00:00.123]Container [pid=4242,containerID=container_1_0001_01_000002] is"
          + " running 322122547B beyond the '%s' memory limit. Current usage: %s physical memory"
          + " used; %s virtual memory used. Killing container.\n"
          + "Dump of the process-tree for container_1_0001_01_000002 :\n";

  @Test
  public void aKillForMemorySaysHowMuchAndWhichOptionToRaise() {
    String said = OVER_LIMIT.formatted("PHYSICAL", "4.3 GB of 4 GB", "6.1 GB of 8.4 GB");
    assertThat(explain(ContainerExitStatus.KILLED_EXCEEDED_PMEM, said))
        .isEqualTo(
            new Failure(
                Kind.OVER_LIMIT,
                "was killed by YARN for using 4.3 GB of its 4 GB of memory",
                "Raise --worker-memory."));
    assertThat(
            ContainerExits.explain(
                    status(ContainerExitStatus.KILLED_EXCEEDED_PMEM, said), Role.SERVER)
                .detail())
        .isEqualTo("Raise --server-memory.");
  }

  @Test
  public void aKillForVirtualMemoryQuotesTheOtherFigures() {
    Failure failure =
        explain(
            ContainerExitStatus.KILLED_EXCEEDED_VMEM,
            OVER_LIMIT.formatted("VIRTUAL", "310.5 MB of 1 GB", "2.4 GB of 2.1 GB"));
    assertThat(failure.cause()).endsWith("using 2.4 GB of its 2.1 GB of virtual memory");
    assertThat(failure.detail()).contains("--worker-memory", "yarn.nodemanager.vmem-pmem-ratio");
  }

  @Test
  public void aKillForMemoryNeedsNoDiagnostics() {
    assertThat(explain(ContainerExitStatus.KILLED_EXCEEDED_PMEM, "").cause())
        .isEqualTo("was killed by YARN for using too much memory");
  }

  @Test
  public void aKillForLogsSaysSo() {
    assertThat(explain(ContainerExitStatus.KILLED_FOR_EXCESS_LOGS, "").cause())
        .contains("more logs than its node allows");
  }

  @Test
  public void preemptionIsNoFaultOfTheTask() {
    assertThat(explain(ContainerExitStatus.PREEMPTED, "Container preempted by scheduler").kind())
        .isEqualTo(Kind.PREEMPTED);
    assertThat(explain(ContainerExitStatus.KILLED_BY_CONTAINER_SCHEDULER, "").kind())
        .isEqualTo(Kind.PREEMPTED);
  }

  @Test
  public void aLostNodeIsQuotedAndFailedDisksAreTheNodesFault() {
    assertThat(explain(ContainerExitStatus.ABORTED, "Container released on a *lost* node"))
        .isEqualTo(
            new Failure(
                Kind.CRASH,
                "lost its container, or its whole node",
                "Container released on a *lost* node"));
    assertThat(explain(ContainerExitStatus.DISKS_FAILED, "Most of the disks failed. ").kind())
        .isEqualTo(Kind.NODE);
  }

  @Test
  public void aShippedFileThatChangedIsFatalAndOtherFailedDownloadsAreNot() {
    Failure changed =
        explain(
            ContainerExitStatus.INVALID,
            "Resource hdfs://nn/my.jar changed on src filesystem - expected:"
                + " \"2026-01-05T10:00:00.000+0000\", was: \"2026-01-05T10:01:00.000+0000\"");
    assertThat(changed.kind()).isEqualTo(Kind.FATAL);
    assertThat(changed.detail()).contains("my.jar");
    assertThat(explain(ContainerExitStatus.INVALID, "No space left on device").kind())
        .isEqualTo(Kind.NODE);
  }

  @Test
  public void aSignalIsNamedWithoutYarnsRepetitionOfIt() {
    assertThat(
            explain(
                137,
                "Container exited with a non-zero exit code 137. \nKilled by external signal\n"))
        .isEqualTo(
            new Failure(
                Kind.CRASH, "lost its container, which was killed by SIGKILL (exit code 137)", ""));
  }

  @Test
  public void longDiagnosticsKeepTheirEndWhereTheCauseIs() {
    Failure failure =
        explain(127, "Exception from container-launch.\n" + "x".repeat(9000) + "java: not found\n");
    assertThat(failure.cause()).endsWith("exited with code 127");
    assertThat(failure.detail()).hasSizeLessThanOrEqualTo(2000).endsWith("java: not found");
  }

  @Test
  public void aContainerThatWeftRefusedIsNotTriedAgain() {
    assertThat(
            explain(
                78, "Last 4096 bytes of stderr :\nWeft refuses this container. It has Java 8.\n\n"))
        .isEqualTo(new Failure(Kind.FATAL, "cannot start", "It has Java 8."));
  }

  private static Failure explain(int exit, String diagnostics) {
    return ContainerExits.explain(status(exit, diagnostics), Role.WORKER);
  }

  private static ContainerStatus status(int exit, String diagnostics) {
    return ContainerStatus.newInstance(null, ContainerState.COMPLETE, diagnostics, exit);
  }
}
