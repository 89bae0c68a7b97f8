package io.weft.container.program;

import io.weft.container.host.ContainerEnvironment;
import io.weft.container.host.LogFile;
import io.weft.container.host.ProcessReaper;
import io.weft.core.control.ProgramExit;
import io.weft.core.control.RunSpec;
import io.weft.core.framework.Launch;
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
  private final ProcessReaper reaper;

  /** {@code onExit} is called, on any thread, whenever one of them ends. */
  @SuppressWarnings("FutureReturnValueIgnored")
  Processes(List<Launch> launches, ProcessEnvironment environment, RunSpec run, Runnable onExit)
      throws IOException {
    this.launches = launches;
    program = environment.job().command().get(0);
    RunFolder folder = environment.home().run(run.id());
    reaper = ProcessReaper.of(run.id());
    for (Launch launch : launches) {
      for (Path own :
          List.of(
              folder.checkpoints(launch.rank()), folder.output(launch.rank()), folder.reports())) {
        Files.createDirectories(own);
      }
      Path script = folder.root().resolve("launch-" + started.size());
      LaunchScript.write(script, environment.of(launch, launches.size(), run), launch.command());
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
  Optional<ProgramExit> ending() {
    List<Process> deciding =
        IntStream.range(0, started.size())
            .filter(i -> launches.get(i).decides())
            .mapToObj(started::get)
            .toList();
    if ((deciding.isEmpty() ? started : deciding)
        .stream().allMatch(process -> !process.isAlive() && process.exitValue() == 0)) {
      return Optional.of(ProgramExit.DONE);
    }
    return IntStream.range(0, started.size())
        .filter(i -> !started.get(i).isAlive() && started.get(i).exitValue() != 0)
        .mapToObj(
            i -> ExitClassifier.of(started.get(i).exitValue(), program, stderr.tail(QUOTED_BYTES)))
        .min(Comparator.comparing(ProgramExit::kind));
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
        () ->
            CompletableFuture.allOf(
                ContainerEnvironment.signal(signal, pids),
                ContainerEnvironment.signal("CONT", pids)));
  }

  /** Returns at once. */
  void kill() {
    // The sweeper finds those that have left the tree, and this those that have dropped their mark.
    tree().forEach(ProcessHandle::destroyForcibly);
    reaper.begin();
  }

  /** Follows {@link #kill}. Returns once they are gone, or after a moment. */
  void awaitGone() {
    reaper.close();
  }
}
