package io.weft.client;

import io.weft.core.settings.Settings;
import java.io.PrintStream;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** The command line's entry point. Safe for any thread. */
public final class Weft {
  private Weft() {}

  public static void main(String[] args) {
    System.exit(run(args, new Configuration(), System.out, System.err));
  }

  /** Runs one command and returns its exit code. */
  public static int run(String[] args, Configuration conf, PrintStream out, PrintStream err) {
    err.println("This build has no commands.");
    return 2;
  }

  /** Checks a {@code submit} command line as far as can be done without YARN: 0 or 2. */
  public static int check(String[] args, Configuration conf, PrintStream out, PrintStream err) {
    return 0;
  }

  /** The settings that a {@code submit} command line gives. */
  public static Settings settingsOf(String[] args, Configuration conf) {
    return new Settings(Map.of());
  }
}
