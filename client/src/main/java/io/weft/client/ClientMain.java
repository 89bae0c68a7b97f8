package io.weft.client;

import io.weft.boot.Version;
import io.weft.client.cli.Arguments;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.Command;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ErrorMessages;
import io.weft.client.cli.ExitCode;
import io.weft.client.cli.HadoopSetup;
import io.weft.client.cli.Help;
import io.weft.client.cli.KerberosLogin;
import io.weft.client.cli.OozieAction;
import io.weft.client.cli.RawArguments;
import io.weft.client.cli.Terminal;
import io.weft.client.follow.JobCommands;
import io.weft.client.follow.JobList;
import io.weft.client.follow.SubmittedJob;
import io.weft.client.gpucheck.GpuCheck;
import io.weft.client.job.AddOn;
import io.weft.client.job.CheckedJob;
import io.weft.client.model.ModelFolder;
import io.weft.client.model.ModelInspection;
import io.weft.client.staging.WeftJar;
import io.weft.client.submit.JobSubmitter;
import io.weft.client.yarn.YarnConnection;
import io.weft.core.Json;
import io.weft.core.jvm.ArchiveMaker;
import io.weft.core.jvm.Preloading;
import io.weft.core.net.JobSecret;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.models.BadModelException;
import java.io.IOException;
import java.io.PrintStream;
import java.security.PrivilegedExceptionAction;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.slf4j.LoggerFactory;

/** The command line's entry point. Safe for any thread: each call has its own connections. */
public final class ClientMain {
  private ClientMain() {}

  public static void main(String[] args) {
    HadoopSetup.silenceLogging();
    // SLF4J prints a warning if one thread logs while another is setting it up.
    LoggerFactory.getILoggerFactory();
    Preloading.classes(UserGroupInformation.class, Options.class, Json.class, JobSecret.class);
    Configuration conf = HadoopSetup.load(System.getenv("HADOOP_CONF_DIR"));
    if (OozieAction.isLaunched()) {
      OozieAction action = new OozieAction();
      action.configure(conf);
      action.finish(run(args, conf, Terminal.of(System.out, System.err, action)));
    } else {
      int code = run(RawArguments.of(args), conf, System.out, System.err);
      ArchiveMaker.startAfterCommand();
      System.exit(code);
    }
  }

  /** Runs one command and returns its exit code. Leaves {@code conf} unchanged. */
  public static int run(String[] args, Configuration conf, PrintStream out, PrintStream err) {
    return run(args, conf, Terminal.of(out, err, Terminal.Listener.NONE));
  }

  private static int run(String[] args, Configuration conf, Terminal terminal) {
    try {
      return dispatch(List.of(args), seeingWeft(conf), terminal).number();
    } catch (CommandException | BadSettingException | BadModelException | IOException e) {
      return fail(terminal, e);
    } catch (RuntimeException | LinkageError e) {
      // A file system's missing classes may show only this late, because ViewFs opens a mounted
      // file system when a path first leads there.
      if (ErrorMessages.missingFileSystem(e).isEmpty()) {
        throw e;
      }
      return fail(terminal, e);
    } finally {
      terminal.endProgress();
    }
  }

  /**
   * For the local cluster: makes the checks of a command that starts a job, as far as they need no
   * YARN. Warnings are left to {@link #run}.
   *
   * @param args the command, and its options
   * @return the settings that the job would run with; empty if it is refused, in which case the
   *     reason is printed to {@code err}
   */
  public static Optional<Settings> check(List<String> args, Configuration conf, PrintStream err) {
    try {
      Arguments arguments =
          Arguments.parse(Command.named(args.get(0)), args.subList(1, args.size()));
      ClientConfig config = ClientConfig.of(arguments, conf);
      return Optional.of(CheckedJob.check(arguments, config, warning -> {}).settings());
    } catch (CommandException | BadSettingException | BadModelException | IOException e) {
      Terminal.of(err, err, Terminal.Listener.NONE).say(ErrorMessages.of(e));
      return Optional.empty();
    }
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
          ClientConfig config = ClientConfig.of(arguments, conf);
          return KerberosLogin.runAs(config, () -> execute(arguments, config, terminal));
        }
        terminal.result(Help.of(command));
      }
    }
    return ExitCode.SUCCEEDED;
  }

  private static ExitCode execute(Arguments arguments, ClientConfig config, Terminal terminal)
      throws IOException {
    Command command = arguments.command();
    List<String> operands = arguments.operands();
    if (command == Command.CHECKPOINTS) {
      return new CheckpointCommands(config, terminal).run(operands.get(0), operands.get(1));
    }
    if (command == Command.INSPECT) {
      ModelInspection model =
          ModelInspection.of(
              ModelFolder.open(
                  config.conf(), "The folder", config.qualify("The folder", operands.get(0))));
      terminal.result(arguments.has(Arguments.JSON) ? Json.pretty(model) : model.text());
      return ExitCode.SUCCEEDED;
    }
    if (command == Command.LIST) {
      try (YarnConnection yarn = YarnConnection.connect(config.conf())) {
        JobList.print(yarn, arguments.has(Arguments.JSON), terminal);
      }
      return ExitCode.SUCCEEDED;
    }
    if (command == Command.GPU_CHECK) {
      WeftJar jar = WeftJar.find();
      boolean passed =
          GpuCheck.run(jar.runtime(), AddOn.require(AddOn.BLAS, jar.file()), terminal::result);
      return passed ? ExitCode.SUCCEEDED : ExitCode.FAILED;
    }
    if (command.startsAJob()) {
      YarnConnection.preload(config.conf());
      Preloading.unarchivedClasses();
      CheckedJob job = CheckedJob.check(arguments, config, terminal::warn);
      WeftJar jar = WeftJar.find();
      try (YarnConnection yarn = YarnConnection.connect(config.conf())) {
        return new JobSubmitter(job, jar, yarn, terminal).run();
      }
    }
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    Preloading.start(
        () -> user.doAs((PrivilegedExceptionAction<?>) () -> FileSystem.get(config.conf())));
    ApplicationId id = SubmittedJob.parseId(operands.get(0));
    try (YarnConnection yarn = YarnConnection.connect(config.conf());
        SubmittedJob job = new SubmittedJob(id, yarn, config)) {
      return new JobCommands(job, terminal).run(arguments);
    }
  }

  /** Hadoop loads Weft's file system by name, which the loader of weft.jar alone cannot do. */
  private static Configuration seeingWeft(Configuration conf) {
    ClassLoader own = ClientMain.class.getClassLoader();
    if (conf.getClassLoader() != own.getParent()) {
      return conf;
    }
    Configuration copy = new Configuration(conf);
    copy.setClassLoader(own);
    return copy;
  }

  private static int fail(Terminal terminal, Throwable e) {
    terminal.say(ErrorMessages.of(e));
    terminal.listener().onError(ErrorMessages.of(e));
    return (e instanceof CommandException known ? known.exitCode() : ExitCode.REFUSED).number();
  }
}
