package io.weft.core.job;

import com.google.common.collect.ImmutableList;
import io.weft.core.control.Role;
import java.util.List;

/**
 * How a container's memory limit is shared out among JVMs, in megabytes.
 *
 * <p>YARN by default also limits address space, to 2.1 times the container. A JVM left to itself
 * reserves over a gigabyte for classes and compiled code, so those are capped too.
 */
public record MemoryBudget(int heap, int direct) {
  /** The agent, which shares its container with the task. */
  public static final MemoryBudget AGENT = new MemoryBudget(40, 16);

  /** The agent of a user's own program, which also carries its input and its checkpoints. */
  static final MemoryBudget PROGRAM_AGENT = new MemoryBudget(96, 32);

  /** What the agent's whole process holds in RAM. */
  private static final int AGENT_RESIDENT = 110;

  /** A JVM's classes, compiled code and thread stacks. */
  private static final int JVM_OVERHEAD = 130;

  /** The share of the rest that is left for the collector's tables and for native libraries. */
  private static final double SLACK = 0.08;

  /** Above this heap a full collection by one thread could outlast the heartbeat timeout. */
  private static final int LARGEST_SERIAL_HEAP = 2048;

  /**
   * A JVM keeps the index of every jar on its class path in its heap, and that of the AWS SDK alone
   * has 58 MB. A heap below {@link #SMALL_HEAP} may grow by this much, to make room for those
   * indexes.
   */
  private static final int JAR_INDEXES = 64;

  private static final int SMALL_HEAP = 128;

  public static MemoryBudget ofMaster(int containerMegabytes) {
    return share(containerMegabytes - JVM_OVERHEAD);
  }

  public static MemoryBudget ofTask(int containerMegabytes) {
    return share(containerMegabytes - AGENT_RESIDENT - JVM_OVERHEAD);
  }

  /** Half of this budget, which leaves room for a library that keeps its data in native memory. */
  public MemoryBudget halved() {
    return new MemoryBudget(heap / 2, direct / 2);
  }

  private static MemoryBudget share(int megabytes) {
    int usable = (int) (megabytes * (1 - SLACK));
    int direct = Math.min(usable / 5, 4096);
    return new MemoryBudget(usable - direct, direct);
  }

  public List<String> jvmOptions() {
    List<String> heapOptions =
        heap < SMALL_HEAP
            ? List.of(
                "-Xms" + heap + "m", "-Xmn" + heap / 3 + "m", "-Xmx" + (heap + JAR_INDEXES) + "m")
            : List.of("-Xmx" + heap + "m");
    return ImmutableList.<String>builder()
        .addAll(heapOptions)
        .add(
            "-XX:MaxDirectMemorySize=" + direct + "m",
            "-XX:CompressedClassSpaceSize=32m",
            "-XX:ReservedCodeCacheSize=40m",
            "-Xss512k",
            "-XX:+ExitOnOutOfMemoryError",
            // Otherwise a killed JVM leaves a file in /tmp, and a busy disk can stall a collection.
            "-XX:-UsePerfData",
            "-Dlog4j.configuration=io/weft/core/job/log4j.properties")
        .build();
  }

  /**
   * The further JVM options of a task. Huge pages make it cheaper to find the rows of a server's
   * large tables.
   */
  public List<String> taskOptions(Role role) {
    return List.of(
        heap > LARGEST_SERIAL_HEAP ? "-XX:+UseG1GC" : "-XX:+UseSerialGC",
        "-XX:MaxGCPauseMillis=50",
        role == Role.SERVER ? "-XX:+UseTransparentHugePages" : "-XX:-UseTransparentHugePages");
  }
}
