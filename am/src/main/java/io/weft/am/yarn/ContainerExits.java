package io.weft.am.yarn;

import io.weft.boot.ContainerMain;
import io.weft.core.ExitCodes;
import io.weft.core.control.Failure;
import io.weft.core.control.Failure.Kind;
import io.weft.core.control.Role;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerStatus;

/** YARN's exit statuses in words, with what can be done about each. */
final class ContainerExits {
  private static final int QUOTED_CHARACTERS = 2000;
  private static final Pattern PHYSICAL =
      Pattern.compile("Current usage: (.+?) of (.+?) physical memory used");
  private static final Pattern VIRTUAL =
      Pattern.compile("physical memory used; (.+?) of (.+?) virtual memory used");

  private ContainerExits() {}

  static Failure explain(ContainerStatus status, Role role) {
    String said = Objects.requireNonNullElse(status.getDiagnostics(), "").strip();
    Optional<String> refusal = ContainerMain.refusalIn(said);
    if (refusal.isPresent()) {
      return new Failure(Kind.FATAL, "cannot start", refusal.get());
    }
    String quoted = StringUtils.right(said, QUOTED_CHARACTERS);
    return switch (status.getExitStatus()) {
      case ContainerExitStatus.PREEMPTED, ContainerExitStatus.KILLED_BY_CONTAINER_SCHEDULER ->
          new Failure(Kind.PREEMPTED, "was preempted by YARN", "");
      case ContainerExitStatus.KILLED_EXCEEDED_PMEM ->
          new Failure(
              Kind.OVER_LIMIT,
              "was killed by YARN for using " + usage(PHYSICAL, said, "memory"),
              "Raise " + role.memoryFlag() + ".");
      case ContainerExitStatus.KILLED_EXCEEDED_VMEM ->
          new Failure(
              Kind.OVER_LIMIT,
              "was killed by YARN for using " + usage(VIRTUAL, said, "virtual memory"),
              "Raise %s or the cluster's yarn.nodemanager.vmem-pmem-ratio, or turn off yarn.nodemanager.vmem-check-enabled. With GPUs only the last will do."
                  .formatted(role.memoryFlag()));
      case ContainerExitStatus.KILLED_FOR_EXCESS_LOGS ->
          new Failure(
              Kind.OVER_LIMIT,
              "was killed by YARN for writing more logs than its node allows",
              quoted);
      case ContainerExitStatus.DISKS_FAILED ->
          new Failure(Kind.NODE, "lost its container to failed disks", quoted);
      case ContainerExitStatus.ABORTED ->
          new Failure(Kind.CRASH, "lost its container, or its whole node", quoted);
      case ContainerExitStatus.INVALID ->
          // A shipped file that has changed since submission would fail on every node, so that is
          // fatal.
          new Failure(
              said.contains("changed on src filesystem") ? Kind.FATAL : Kind.NODE,
              "could not be given its files",
              quoted);
      case ContainerExitStatus.KILLED_BY_RESOURCEMANAGER, ContainerExitStatus.KILLED_BY_APPMASTER ->
          new Failure(Kind.CRASH, "had its container stopped by YARN", quoted);
      case ExitCodes.OUT_OF_HEAP ->
          new Failure(Kind.OVER_LIMIT, "lost its container, whose agent ran out of heap", "");
      default ->
          new Failure(
              Kind.CRASH,
              "lost its container, which " + ExitCodes.inWords(status.getExitStatus()),
              ExitCodes.isSignal(status.getExitStatus()) ? "" : quoted);
    };
  }

  private static String usage(Pattern pattern, String said, String what) {
    Matcher usage = pattern.matcher(said);
    return usage.find()
        ? "%s of its %s of %s".formatted(usage.group(1), usage.group(2), what)
        : "too much " + what;
  }
}
