package io.weft.container;

import io.netty.buffer.ByteBuf;
import io.weft.container.agent.BuiltInAgent;
import io.weft.container.host.ContainerEnvironment;
import io.weft.container.host.LogFile;
import io.weft.container.host.ProcessReaper;
import io.weft.core.ExitCodes;
import io.weft.core.control.Failure;
import io.weft.core.control.Message;
import io.weft.core.control.Role;
import io.weft.core.job.ContainerShape;
import io.weft.core.job.JobSpec;
import io.weft.core.job.MemoryBudget;
import io.weft.core.jvm.CompilerOptions;
import io.weft.core.jvm.FoldersFirst;
import io.weft.core.jvm.LaunchOptions;
import io.weft.core.net.Link;
import io.weft.core.net.Ports;
import io.weft.core.net.Transport;
import io.weft.core.settings.Options;
import io.weft.engine.BuiltInKind;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts a built-in task's JVMs, and listens for them on loopback. On the agent's thread. */
final class TaskLauncher implements BuiltInAgent.ProcessStarter, Link.Listener {
  private static final Logger LOG = LoggerFactory.getLogger(TaskLauncher.class);
  private static final Path OPTIONS = Path.of("tmp", "task.options");
  private static final String NO_DUMP =
      "Process %s gave no thread dump: it is stopped, or stuck below the JVM.";

  private final String task;
  private final JobSpec job;
  private final List<String> gpus;
  private final Transport transport;
  private final int port;
  private @Nullable BuiltInAgent listener;

  TaskLauncher(String task, JobSpec job, List<String> gpus, Transport transport)
      throws IOException {
    this.task = task;
    this.job = job;
    this.gpus = gpus;
    this.transport = transport;
    Ports ports = Ports.of(ContainerEnvironment.name(), job.settings()).onLoopback();
    port = transport.listen(ports, this).port();
  }

  @Override
  public BuiltInAgent.TaskProcess start(long incarnation, BuiltInAgent agent) {
    listener = agent;
    ProcessBuilder builder = new ProcessBuilder(command(incarnation));
    Map<String, String> environment = builder.environment();
    // Otherwise it starts a thread for each of the node's cores. A model asks for its own share.
    environment.put("OPENBLAS_NUM_THREADS", "1");
    environment.putAll(job.settings().pairs(Options.ENV));
    environment.putAll(ContainerEnvironment.variablesOfAnyTask(job, gpus, incarnation));
    environment.put("WEFT_TASK", task);
    try {
      // For each start, because an archive of shared classes may have been made or removed since
      // the last.
      LaunchOptions.writeForTask(OPTIONS, ContainerEnvironment.usersClassPath(job));
      return new Jvm(incarnation, builder, agent);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void onFrame(Link link, ByteBuf frame) {
    if (listener != null) {
      listener.onTaskMessage(Message.read(frame), answer -> answer.sendOn(link));
    }
  }

  private List<String> command(long incarnation) {
    ContainerShape shape = ContainerShape.of(Role.of(task), job.settings());
    MemoryBudget whole = MemoryBudget.ofTask(shape.megabytes());
    // CUDA's own memory lies outside the heap too.
    boolean outside = BuiltInKind.of(job.jobType()).usesNativeMemory() || shape.gpus() > 0;
    boolean holdsTables =
        Role.of(task) == Role.SERVER && BuiltInKind.of(job.jobType()).hasParameterServers();
    MemoryBudget memory = holdsTables ? whole.forTables() : outside ? whole.halved() : whole;
    LOG.info(
        "Of the container's {} MB the task gets {} MB of heap and {} MB of direct memory.",
        shape.megabytes(),
        memory.heap(),
        memory.direct());
    List<String> command = ContainerEnvironment.java(memory);
    command.addAll(memory.taskOptions(Role.of(task)));
    command.addAll(CompilerOptions.bothCompilers());
    command.add("-XX:ActiveProcessorCount=" + shape.cores());
    command.add("-Dorg.bytedeco.javacpp.cachedir=" + Path.of("tmp", "javacpp").toAbsolutePath());
    command.add("-XX:ErrorFile=" + ContainerEnvironment.logFolder().resolve("hs_err_%p.log"));
    command.addAll(
        List.of(
            "@" + OPTIONS,
            FoldersFirst.class.getName(),
            TaskMain.class.getName(),
            task,
            Long.toString(incarnation),
            Long.toString(port)));
    return command;
  }

  private final class Jvm implements BuiltInAgent.TaskProcess {
    private final long incarnation;
    private final LogFile stdout = LogFile.stdout().fromNow();
    private final LogFile stderr = LogFile.stderr().fromNow();
    private final ProcessReaper reaper;
    private final Process process;

    // A future's callback only hands over to the agent's thread, where failures are caught.
    @SuppressWarnings("FutureReturnValueIgnored")
    Jvm(long incarnation, ProcessBuilder builder, BuiltInAgent agent) throws IOException {
      this.incarnation = incarnation;
      reaper = ProcessReaper.of(incarnation);
      builder.redirectOutput(stdout.appending()).redirectError(stderr.appending());
      process = builder.redirectInput(new File("/dev/null")).start();
      process.onExit().thenRun(() -> transport.execute(() -> agent.onExit(this, failure())));
    }

    @Override
    public long incarnation() {
      return incarnation;
    }

    @Override
    public long pid() {
      return process.pid();
    }

    @Override
    public void kill() {
      process.destroyForcibly();
    }

    @Override
    public void killDescendants() {
      reaper.close();
    }

    /** Asks the JVM itself, by SIGQUIT, so that it works when none of the task's threads does. */
    @Override
    public boolean dumpThreads(Consumer<String> onDump) throws IOException {
      if (!process.isAlive()) {
        return false;
      }
      Consumer<String> onText =
          text -> onDump.accept(text.isBlank() ? NO_DUMP.formatted(pid()) : text);
      stdout.readAnswerTo(List.of("QUIT"), List.of(process.toHandle()), transport, onText);
      return true;
    }

    /** Why the process, which has exited, did so. */
    private Failure failure() {
      // The JVM says this on standard output, and exits before any of Weft's code can run.
      return stdout.tail(4096).contains("Terminating due to java.lang.OutOfMemoryError")
          ? Failure.outOfMemory("heap", Role.of(task))
          : new Failure(
              Failure.Kind.CRASH, ExitCodes.inWords(process.exitValue()), stderr.lastErrors());
    }
  }
}
