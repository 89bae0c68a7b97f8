package io.weft.container.program;

import io.weft.container.contract.Launch;
import io.weft.container.host.Host;
import io.weft.container.host.LogFile;
import io.weft.container.host.Sweeper;
import io.weft.core.control.Ending;
import io.weft.core.control.Run;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The processes of one run, with all that they have started. Any thread may look at them. */
final class Processes implements CheckpointFile.Holders {
  private static final int QUOTED_BYTES = 16 << 10;

  private final List<Launch> launches;
  private final String program;
  private final List<Process> started = new ArrayList<>();
  private final LogFile stderr = LogFile.stderr().fromNow();
  private final Sweeper sweeper;

  /** {@code onExit} is called, on any thread, whenever one of them ends. */
  @SuppressWarnings("FutureReturnValueIgnored")
  Processes(List<Launch> launches, Surroundings surroundings, Run run, Runnable onExit)
      throws IOException {
    this.launches = launches;
    program = surroundings.job().command().get(0);
    RunFolder folder = surroundings.home().run(run.id());
    sweeper = Sweeper.of(run.id());
    for (Launch launch : launches) {
      for (Path own :
          List.of(
              folder.checkpoints(launch.rank()), folder.output(launch.rank()), folder.reports())) {
        Files.createDirectories(own);
      }
      Path script = folder.root().resolve("launch-" + started.size());
      Script.write(script, surroundings.of(launch, launches.size(), run), launch.command());
      ProcessBuilder builder =
          new ProcessBuilder("sh", script.toString())
              .redirectInput(new File("/dev/null"))
              .redirectOutput(LogFile.stdout().appending())
              .redirectError(stderr.appending());
      // ps-lite would take it for its own port.
      builder.environment().remove("PORT");
      // It is for the agent, and would override a LANG from --env.
      builder.environment().remove("LC_ALL");
      started.add(builder.start());
    }
    started.forEach(process -> process.onExit().thenRun(onExit));
  }

  /** Of the first process; 0 once that has ended. */
  long pid() {
    return started.get(0).isAlive() ? started.get(0).pid() : 0;
  }

  @Override
  public boolean hasFailed() {
    return started.stream().anyMatch(process -> !process.isAlive() && process.exitValue() != 0);
  }

  /** Empty while the container's part is neither done nor failed. */
  Optional<Ending> ending() {
    List<Process> deciding =
        IntStream.range(0, started.size())
            .filter(i -> launches.get(i).decides())
            .mapToObj(started::get)
            .toList();
    if ((deciding.isEmpty() ? started : deciding)
        .stream().allMatch(process -> !process.isAlive() && process.exitValue() == 0)) {
      return Optional.of(Ending.DONE);
    }
    return IntStream.range(0, started.size())
        .filter(i -> !started.get(i).isAlive() && started.get(i).exitValue() != 0)
        .mapToObj(i -> Autopsy.of(started.get(i).exitValue(), program, stderr.tail(QUOTED_BYTES)))
        .min(Comparator.comparing(Ending::kind));
  }

  /** The living, with their descendants. */
  @Override
  public List<ProcessHandle> tree() {
    return started.stream()
        .filter(Process::isAlive)
        .flatMap(process -> Stream.concat(Stream.of(process.toHandle()), process.descendants()))
        .toList();
  }

  /**
   * Signals processes that answer with their stacks on standard error, and gives what they wrote.
   */
  CompletableFuture<String> dump(String signal, List<Long> pids) throws IOException {
    return stderr.answerTo(
        () -> CompletableFuture.allOf(Host.signal(signal, pids), Host.signal("CONT", pids)));
  }

  /** Returns at once. */
  void kill() {
    // The sweeper finds those that have left the tree, and this those that have dropped their mark.
    tree().forEach(ProcessHandle::destroyForcibly);
    sweeper.begin();
  }

  /** Follows {@link #kill}. Returns once they are gone, or after a moment. */
  void awaitGone() {
    sweeper.close();
  }
}
