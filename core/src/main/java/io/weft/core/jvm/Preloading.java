package io.weft.core.jvm;

import com.google.common.hash.Hashing;
import com.google.common.reflect.Reflection;
import io.weft.core.Json;
import io.weft.core.Threads;
import io.weft.core.hdfs.InputFileSystems;
import io.weft.core.settings.Options;
import java.security.SecureRandom;
import java.util.List;
import java.util.TimeZone;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.slf4j.LoggerFactory;

/**
 * Sets libraries up on another thread, before they are needed. The first use of one of Hadoop's
 * clients takes some tenths of a second, for its classes and its settings. A failure is ignored
 * here, since the real use meets it again or, if a class could not be initialized, says which.
 */
public final class Preloading {

  private Preloading() {}

  /**
   * Returns at once. Sets up what every process needs, and what needs no log, while the main thread
   * sets logging up.
   */
  static void basics() {
    start(
        () -> {
          Reflection.initialize(Options.class, Json.class);
          return List.of(TimeZone.getDefault(), Hashing.sha256(), new SecureRandom().nextInt());
        });
  }

  /** Returns at once. Hadoop keeps the file system for the later calls of this process's user. */
  public static void fileSystem(Supplier<Configuration> conf, Supplier<String> path) {
    start(
        () -> {
          Path file = new Path(path.get());
          return InputFileSystems.of(file, conf.get()).getFileStatus(file);
        });
  }

  /** Returns at once. The classes are initialized in this order. */
  public static void classes(Class<?>... classes) {
    start(Executors.callable(() -> Reflection.initialize(classes)));
  }

  /**
   * Returns at once. If this JVM lacks its archive, loads from their jars the classes that the
   * archive would hold.
   */
  public static void unarchivedClasses() {
    String missing = System.getProperty(LaunchOptions.MISSING);
    if (missing != null) {
      start(
          () -> {
            ClassSet.valueOf(missing).loadClasses();
            return missing;
          });
    }
  }

  /** Returns at once. */
  public static void start(Callable<?> work) {
    Runnable quietly =
        () -> {
          try {
            work.call();
          } catch (Exception | LinkageError e) {
            // Not in a field, so that preloading can begin before logging is set up.
            LoggerFactory.getLogger(Preloading.class).debug("Preloading failed.", e);
          }
        };
    Threads.named("preload").newThread(quietly).start();
  }
}
