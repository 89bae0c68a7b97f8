package io.weft.container.host;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Sends the signals that Java cannot. */
public final class ProcessSignals {
  private ProcessSignals() {}

  /** Sends each of them, such as {@code QUIT}, in turn. The future ends once they are sent. */
  public static CompletableFuture<?> send(List<String> signals, List<ProcessHandle> processes)
      throws IOException {
    String pids = processes.stream().map(process -> " " + process.pid()).collect(joining());
    String script = signals.stream().map(name -> "kill -s " + name + pids).collect(joining("; "));
    return new ProcessBuilder("sh", "-c", script)
        .redirectError(ProcessBuilder.Redirect.DISCARD)
        .start()
        .onExit();
  }
}
