package io.weft.core;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;

/** Named daemon threads, so that a thread dump says what each is for and none keeps a JVM alive. */
public final class Threads {
  private Threads() {}

  /**
   * One thread, which runs tasks in order. What a task throws reaches only its future, and is not
   * logged.
   */
  public static ScheduledExecutorService single(String name) {
    return Executors.newSingleThreadScheduledExecutor(named(name));
  }

  /** A thread for each piece of work that is under way. */
  public static ExecutorService pool(String name) {
    return Executors.newCachedThreadPool(named(name + "-%d"));
  }

  public static ThreadFactory named(String format) {
    return new ThreadFactoryBuilder().setDaemon(true).setNameFormat(format).build();
  }
}
