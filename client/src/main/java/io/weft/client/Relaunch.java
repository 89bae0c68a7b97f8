package io.weft.client;

import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.boot.RuntimeJar;
import io.weft.client.cli.ExitCode;
import io.weft.client.cli.Signals;
import io.weft.core.Threads;
import io.weft.core.jvm.CompilerOptions;
import io.weft.core.jvm.FoldersFirst;
import io.weft.core.jvm.LaunchOptions;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Under {@code yarn jar}, runs the command in a second JVM. Hadoop's script starts the first with
 * no archive of shared classes and with both compilers, so a second one that has the archive and
 * the quick compiler alone is done sooner.
 *
 * <p>The two behave as one process. The second has the first's options, variables, folder and
 * streams. The first passes signals on and exits with the second's code, and the second halts if
 * the first is killed. Where that is not enough, as with a debugger, the command runs in the first.
 */
public final class Relaunch {
  private static final String RUN_JAR = "org.apache.hadoop.util.RunJar ";
  private static final Duration PARENT_CHECK = Duration.ofMillis(100);

  /** The beginnings of the options that two JVMs can both have. */
  private static final List<String> HARMLESS_OPTIONS =
      List.of(
          "-D",
          "-Xmx",
          "-Xms",
          "-Xmn",
          "-Xss",
          "--add-opens",
          "--add-exports",
          "--enable-native-access",
          "--sun-misc-unsafe",
          "-XX:+IgnoreUnrecognizedVMOptions",
          "-XX:-UsePerfData",
          "-XX:+UseG1GC",
          "-XX:+UseParallelGC",
          "-XX:+UseSerialGC");

  private Relaunch() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Optional<Process> second = isWorthwhile() ? start(args) : Optional.empty();
    if (second.isEmpty()) {
      ClientMain.main(args);
      return;
    }
    for (String signal : List.of("TERM", "INT", "HUP")) {
      Signals.handle(signal, () -> send(signal, second.get()));
    }
    System.exit(second.get().waitFor());
  }

  /**
   * In a container a second JVM would count against its memory. RunJar's own class loader has jars
   * that the class path lacks.
   */
  private static boolean isWorthwhile() {
    return System.getProperty("sun.java.command", "").startsWith(RUN_JAR)
        && System.getenv("CONTAINER_ID") == null
        && !Boolean.parseBoolean(System.getenv("HADOOP_USE_CLIENT_CLASSLOADER"));
  }

  /** Whether a second JVM would see these options and arguments as the first does. */
  static boolean canPassOn(List<String> options, List<String> args) {
    for (String option : options) {
      boolean harmless = false;
      for (String start : HARMLESS_OPTIONS) {
        harmless |= option.startsWith(start);
      }
      if (!harmless || option.startsWith("-Dcom.sun.management") || !isAscii(option)) {
        return false;
      }
    }
    for (String arg : args) {
      // Java cannot pass on bytes that its charset lacks, nor descriptors beyond the three streams.
      if (!isAscii(arg) || arg.contains("/dev/fd/") || arg.contains("/proc/self/")) {
        return false;
      }
    }
    return true;
  }

  private static boolean isAscii(String text) {
    return StandardCharsets.US_ASCII.newEncoder().canEncode(text);
  }

  private static Optional<Process> start(String[] args) {
    List<String> options = ManagementFactory.getRuntimeMXBean().getInputArguments();
    try {
      Optional<File> jar = RuntimeJar.outerJar();
      Optional<List<String>> launch =
          jar.isPresent() && canPassOn(options, List.of(args))
              ? LaunchOptions.ofClient(jar.get())
              : Optional.empty();
      if (launch.isEmpty()) {
        return Optional.empty();
      }
      List<String> all = new ArrayList<>(CompilerOptions.quickCompilerAlone());
      all.add("-XX:-UsePerfData");
      if (!String.join(" ", options).contains("-XX:+Use")) {
        all.add("-XX:+UseSerialGC");
      }
      all.addAll(options);
      all.addAll(launch.get());
      // In a private file, because an option from a variable may be a password, and anyone can read
      // a command line.
      Path file = Files.createTempFile("weft-", ".options");
      file.toFile().deleteOnExit();
      List<String> command =
          new ArrayList<>(
              List.of(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "@" + Files.write(file, LaunchOptions.argumentFile(all)),
                  FoldersFirst.class.getName(),
                  Second.class.getName(),
                  Long.toString(ProcessHandle.current().pid())));
      command.addAll(List.of(args));
      ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
      // The options hold what these gave.
      builder.environment().keySet().removeAll(LaunchOptions.OPTION_VARIABLES);
      return Optional.of(builder.start());
    } catch (IOException | RuntimeException e) {
      // As with a full disk. It only costs time.
      return Optional.empty();
    }
  }

  private static void send(String signal, Process process) {
    try {
      if (process.isAlive()) {
        new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + process.pid()).start();
      }
    } catch (IOException e) {
      process.destroy();
    }
  }

  /** The second JVM's main class. */
  public static final class Second {
    private Second() {}

    /** The arguments are the first JVM's process id, and the command. */
    public static void main(String[] args) {
      long first = Long.parseLong(args[0]);
      Threads.named("parent-check").newThread(() -> haltWithout(first)).start();
      ClientMain.main(Arrays.copyOfRange(args, 1, args.length));
    }

    /** An orphan gets another parent at once, whereas a dead process may stay listed. */
    private static void haltWithout(long parent) {
      while (ProcessHandle.current().parent().filter(now -> now.pid() == parent).isPresent()) {
        Uninterruptibles.sleepUninterruptibly(PARENT_CHECK);
      }
      Runtime.getRuntime().halt(ExitCode.CONTACT_LOST.number());
    }
  }
}
