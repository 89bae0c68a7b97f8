package io.weft.core.jvm;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What YARN allows this process and its descendants, which make up a container. */
record MemoryLimit(int megabytes) {
  /** Leaves room for what a task takes between two measurements. */
  private static final double SAFE_SHARE = 0.75;

  /** YARN's default for {@code yarn.nodemanager.vmem-pmem-ratio}. */
  private static final double VIRTUAL_RATIO = 2.1;

  /** Whether the container could be killed for its memory, unless this child is ended. */
  boolean isEndangeredBy(ProcessHandle child) {
    List<ProcessHandle> tree = ProcFiles.thisTree();
    return isEndangered(
        ProcFiles.residentBytes(tree),
        ProcFiles.virtualBytes(tree),
        ProcFiles.virtualBytes(List.of(child)));
  }

  /**
   * A container that is over the virtual limit without the child is on a node that does not enforce
   * it.
   */
  boolean isEndangered(long resident, long virtual, long virtualOfChild) {
    long limit = (long) megabytes << 20;
    double virtualLimit = limit * VIRTUAL_RATIO;
    return resident > limit * SAFE_SHARE
        || (virtual > virtualLimit * 0.98 && virtual - virtualOfChild <= virtualLimit);
  }

  /** Where cgroups enforce the limit, makes the kernel kill this child before any other process. */
  static void markExpendable(ProcessHandle child) {
    try {
      Files.writeString(Path.of("/proc/" + child.pid(), "oom_score_adj"), "1000");
    } catch (IOException gone) {
      // It has ended already.
    }
  }
}
