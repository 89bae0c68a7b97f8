package io.weft.core.jvm;

import java.util.ArrayList;
import java.util.List;

/**
 * When a JVM compiles a method. The defaults would have it spend a third of a short job on that.
 */
public final class CompilerOptions {
  /** Most of what runs a few hundred times as a JVM starts never runs again. */
  private static final List<String> QUICK_THRESHOLDS =
      List.of(
          "-XX:Tier3InvocationThreshold=1000",
          "-XX:Tier3MinInvocationThreshold=500",
          "-XX:Tier3CompileThreshold=10000",
          // Java 17 would generate a class for each method that is called 15 times by reflection,
          // as Hadoop's calls are.
          "-Dsun.reflect.inflationThreshold=1000");

  private CompilerOptions() {}

  /**
   * For a process that computes little: the client, the master and the agents. {@code bin/weft} has
   * the same.
   */
  public static List<String> quickCompilerAlone() {
    return with("-XX:TieredStopAtLevel=1");
  }

  /**
   * For a task. The optimizing compiler takes some tens of milliseconds for a method, so it waits
   * until that has run about as long. Higher thresholds slow jobs of middling size.
   */
  public static List<String> bothCompilers() {
    return with(
        "-XX:Tier4InvocationThreshold=250000",
        "-XX:Tier4CompileThreshold=800000",
        "-XX:Tier4BackEdgeThreshold=800000");
  }

  private static List<String> with(String... more) {
    List<String> options = new ArrayList<>(QUICK_THRESHOLDS);
    options.addAll(List.of(more));
    return options;
  }
}
