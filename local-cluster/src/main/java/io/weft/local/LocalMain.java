package io.weft.local;

import io.weft.client.Weft;
import io.weft.client.cli.ExitCode;
import io.weft.client.cli.RawArguments;
import io.weft.core.jvm.ArchiveMaker;
import io.weft.core.settings.BadSettingException;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.util.ShutdownHookManager;

/** What bin/weft runs: the commands that need a local cluster, or else the client. Main thread. */
public final class LocalMain {
  private LocalMain() {}

  public static void main(String[] args) {
    List<String> words = List.of(RawArguments.of(args));
    String name = words.isEmpty() ? "" : words.get(0);
    List<String> rest = words.stream().skip(1).toList();
    boolean help = rest.contains("--help") || rest.contains("-h");
    if (help && List.of("cluster", "demo").contains(name)) {
      System.out.print(name.equals("demo") ? Demo.HELP : ClusterCommand.HELP);
    } else if (name.equals("cluster")) {
      exitAfter(() -> ClusterCommand.run(rest, System.err));
    } else if (name.equals("demo")) {
      exitAfter(() -> Demo.run(rest, System.out, System.err));
    } else if (LocalSubmit.isAskedFor(words)) {
      exitAfter(() -> LocalSubmit.run(words, System.out, System.err));
    } else {
      Weft.main(args);
    }
  }

  /** Hadoop's daemons hold threads that would keep the JVM alive, so every path has to exit. */
  private static void exitAfter(Command command) {
    ExitCode code = ExitCode.FAILED;
    try {
      code = command.run();
    } catch (BadSettingException e) {
      System.err.println(e.getMessage());
      code = ExitCode.REFUSED;
    } catch (IOException | InterruptedException e) {
      if (!ShutdownHookManager.get().isShutdownInProgress()) {
        System.err.println(e instanceof ClusterException ? e.getMessage() : "Failed: " + e);
      }
    } catch (RuntimeException | Error e) {
      Thread.currentThread().getThreadGroup().uncaughtException(Thread.currentThread(), e);
    }
    ArchiveMaker.startAfterCommand();
    System.exit(code.number());
  }

  private interface Command {
    ExitCode run() throws IOException, InterruptedException;
  }
}
