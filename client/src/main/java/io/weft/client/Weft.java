package io.weft.client;

import io.weft.core.Version;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Settings;
import io.weft.models.BadModelException;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.ClassUtil;
import org.apache.hadoop.yarn.api.records.ApplicationId;

/** The command line's entry point. Safe for any thread: each call has its own connections. */
public final class Weft {
  private Weft() {}

  public static void main(String[] args) {
    HadoopSetup.silenceLogging();
    Configuration conf = HadoopSetup.load(System.getenv("HADOOP_CONF_DIR"));
    if (OozieAction.isLaunched()) {
      OozieAction action = new OozieAction();
      action.configure(conf);
      action.finish(run(args, conf, Terminal.of(System.out, System.err, action)));
    } else {
      System.exit(run(RawArguments.of(args), conf, System.out, System.err));
    }
  }

  /** Runs one command and returns its exit code. Leaves {@code conf} unchanged. */
  public static int run(String[] args, Configuration conf, PrintStream out, PrintStream err) {
    return run(args, conf, Terminal.of(out, err, Observer.NONE));
  }

  private static int run(String[] args, Configuration conf, Terminal terminal) {
    return explained(terminal, () -> dispatch(List.of(args), conf, terminal));
  }

  /**
   * Makes the checks of {@code submit} that need no YARN, and returns 0 or 2. Warnings are left to
   * {@link #run}.
   *
   * @param args the options, after {@code predict} or an optional {@code submit}
   */
  public static int check(String[] args, Configuration conf, PrintStream out, PrintStream err) {
    return explained(
        Terminal.of(out, err, Observer.NONE),
        () -> {
          if (!submitArguments(args).wantsHelp()) {
            checked(args, conf);
          }
          return ExitCode.SUCCEEDED;
        });
  }

  /**
   * The settings that {@code submit} would run with, the defaults of its model or framework
   * included.
   *
   * @param args the options, after {@code predict} or an optional {@code submit}
   * @throws BadSettingException with a message for the user
   */
  public static Settings settingsOf(String[] args, Configuration conf) throws IOException {
    return checked(args, conf).settings();
  }

  private static Job checked(String[] args, Configuration conf) throws IOException {
    Arguments arguments = submitArguments(args);
    return Job.check(
        jobCommand(args), Invocation.of(arguments, conf), arguments.program(), warning -> {});
  }

  private static Command jobCommand(String[] args) {
    return args.length > 0 && args[0].equals(Command.PREDICT.word())
        ? Command.PREDICT
        : Command.SUBMIT;
  }

  private static Arguments submitArguments(String[] args) {
    Command command = jobCommand(args);
    int first = args.length > 0 && args[0].equals(command.word()) ? 1 : 0;
    return Arguments.parse(command, List.of(args).subList(first, args.length));
  }

  private static ExitCode dispatch(List<String> args, Configuration conf, Terminal terminal)
      throws IOException {
    if (args.isEmpty()) {
      throw CommandException.refused(Help.overview());
    }
    List<String> rest = args.subList(1, args.size());
    switch (args.get(0)) {
      case "--version", "version" -> terminal.result("weft " + Version.CURRENT);
      case "--help", "-h", "help" ->
          terminal.result(rest.isEmpty() ? Help.overview() : Help.of(Command.named(rest.get(0))));
      default -> {
        Command command = Command.named(args.get(0));
        Arguments arguments = Arguments.parse(command, rest);
        if (!arguments.wantsHelp()) {
          Invocation invocation = Invocation.of(arguments, conf);
          return Login.around(invocation, () -> execute(command, arguments, invocation, terminal));
        }
        terminal.result(Help.of(command));
      }
    }
    return ExitCode.SUCCEEDED;
  }

  private static ExitCode execute(
      Command command, Arguments arguments, Invocation invocation, Terminal terminal)
      throws IOException {

    if (command == Command.CHECKPOINTS) {
      return new CheckpointCommands(invocation, terminal)
          .run(arguments.operands().get(0), arguments.operands().get(1));
    }
    if (command == Command.GPU_CHECK) {
      String classPath = ownJar() + File.pathSeparator + AddOn.require(AddOn.BLAS, ownJar());
      return GpuCheck.run(classPath, terminal::result) ? ExitCode.SUCCEEDED : ExitCode.FAILED;
    }
    if (command.startsAJob()) {
      Job job =
          Job.check(
              command,
              invocation,
              arguments.program(),
              warning -> terminal.say("Warning: " + warning));
      File jar = ownJar();
      try (Yarn yarn = Yarn.connect(invocation.conf())) {
        return new Submit(job, jar, yarn, terminal).run();
      }
    }
    ApplicationId id = Application.parseId(arguments.operands().get(0));
    try (Yarn yarn = Yarn.connect(invocation.conf());
        Application application = new Application(id, yarn, invocation)) {
      return new JobCommands(application, terminal).run(command, arguments);
    }
  }

  // Under `yarn jar` the code source is an unpacked copy, so the jar is found among the resources.
  private static File ownJar() {
    String jar = ClassUtil.findContainingJar(Weft.class);
    if (jar == null) {
      throw CommandException.refused(
          "Weft is running from class files, so it has no jar to send to the nodes. Use bin/weft"
              + " or yarn jar weft.jar.");
    }
    return new File(jar);
  }

  private static int explained(Terminal terminal, Action action) {
    try {
      return action.run().number();
    } catch (CommandException e) {
      return fail(terminal, e, e.exitCode());
    } catch (BadSettingException | BadModelException | IOException e) {
      return fail(terminal, e, ExitCode.REFUSED);
    } finally {
      terminal.endProgress();
    }
  }

  private static int fail(Terminal terminal, Exception e, ExitCode code) {
    terminal.say(Causes.of(e));
    terminal.observer().onError(Causes.of(e));
    return code.number();
  }

  private interface Action {
    ExitCode run() throws IOException;
  }
}
