package io.weft.it.rig;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Finds processes by what they inherited in their environment, and signals them. Linux only. */
public final class Processes {
  private Processes() {}

  /** Those with an environment entry that contains the text. A zombie has no environment. */
  public static List<ProcessHandle> marked(String text) {
    return ProcessHandle.allProcesses()
        .filter(
            process -> environment(process.pid()).stream().anyMatch(entry -> entry.contains(text)))
        .toList();
  }

  /** Empty for a process that has gone, or is another user's. */
  public static List<String> environment(long pid) {
    try {
      return List.of(
          Files.readString(Path.of("/proc/" + pid + "/environ"), ISO_8859_1).split("\0", -1));
    } catch (IOException e) {
      return List.of();
    }
  }

  /**
   * Stops a process until it gets {@code CONT}. A test that meant to freeze one must not go on
   * without.
   */
  public static void freeze(ProcessHandle process) {
    if (!signal("STOP", process)) {
      throw new AssertionError(
          "Process " + process.pid() + " had ended before it could be frozen.");
    }
  }

  /** Sends a signal such as {@code STOP}, and returns whether the process was there to get it. */
  public static boolean signal(String name, ProcessHandle process) {
    try {
      return process.isAlive()
          && new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid())
                  .start()
                  .onExit()
                  .join()
                  .exitValue()
              == 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
