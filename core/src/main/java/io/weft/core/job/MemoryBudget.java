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

  /** The heap that a server uses beside its tables, of which half is for new objects. */
  private static final int LEAST_SERVER_HEAP = 48;

  public static MemoryBudget ofMaster(int containerMegabytes) {
    return share(containerMegabytes - JVM_OVERHEAD);
  }

  public static MemoryBudget ofTask(int containerMegabytes) {
    return share(containerMegabytes - AGENT_RESIDENT - JVM_OVERHEAD);
  }

  /**
   * The budget of a parameter server. Its dense tables lie in the heap and its sparse ones in
   * direct memory, and the model is not known when its JVM starts, so either may have most of the
   * room. If the two together outgrow the container, YARN's own check ends it.
   */
  public MemoryBudget forTables() {
    return new MemoryBudget(heap, Math.max(direct, heap + direct - LEAST_SERVER_HEAP));
  }

  /** Half of this budget, which leaves room for a library that keeps its data in native memory. */
  public MemoryBudget halved() {
    return new MemoryBudget(heap / 2, direct / 2);
  }

  /** What is left of a container when its task has all of a {@linkplain #halved halved} budget. */
  public static int outsideHalvedTask(int containerMegabytes) {
    MemoryBudget task = ofTask(containerMegabytes).halved();
    return containerMegabytes - AGENT_RESIDENT - JVM_OVERHEAD - task.heap - task.direct;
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
   * The further JVM options of a task. What a task allocates is garbage at once or is kept to its
   * end, so new objects need little space, and are not copied about in it.
   */
  public List<String> taskOptions(Role role) {
    ImmutableList.Builder<String> options = ImmutableList.builder();
    boolean isSerial = heap <= LARGEST_SERIAL_HEAP;
    options.add(
        isSerial ? "-XX:+UseSerialGC" : "-XX:+UseG1GC",
        "-XX:MaxGCPauseMillis=50",
        "-XX:MaxTenuringThreshold=1");
    if (heap >= SMALL_HEAP && (isSerial || role == Role.SERVER)) {
      options.add("-Xmn" + LEAST_SERVER_HEAP / 2 + "m");
    }
    if (heap >= SMALL_HEAP && isSerial && role == Role.WORKER) {
      // Otherwise the whole heap is collected each time that the parsed rows make it grow.
      options.add("-Xms" + heap + "m");
    }
    if (heap >= SMALL_HEAP && role == Role.SERVER) {
      // Otherwise, on a large node, garbage could fill the whole heap and take the tables' room.
      options.add("-Xms" + LEAST_SERVER_HEAP + "m");
    }
    return options.build();
  }
}
