package io.weft.client;

import io.weft.boot.RuntimeJar;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import org.apache.hadoop.conf.Configuration;

/** The command line, for Java programs. Safe for any thread: each call has its own connections. */
public final class Weft {
  private Weft() {}

  public static void main(String[] args) {
    call("main", (Object) args);
  }

  /** Runs one command and returns its exit code. Leaves {@code conf} unchanged. */
  public static int run(String[] args, Configuration conf, PrintStream out, PrintStream err) {
    return (Integer) call("run", args, conf, out, err);
  }

  private static Object call(String method, Object... arguments) {
    try {
      return RuntimeJar.call("io.weft.client.ClientMain", method, arguments);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
