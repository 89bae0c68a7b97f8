package io.weft.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.Uninterruptibles;
import io.weft.client.Weft;
import io.weft.client.cli.ExitCode;
import io.weft.core.HumanReadable;
import io.weft.core.Json;
import io.weft.core.settings.BadSettingException;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import java.io.BufferedWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.Writer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** {@code demo}: trains on a click log while a worker and a server are killed. Main thread. */
final class Demo {
  private static final Duration POLL_EVERY = Duration.ofMillis(400);
  private static final long SEED = 1;
  private static final int TRAINING_FILES = 6;
  private static final int ROWS_A_FILE = 100_000;
  private static final int VALIDATION_ROWS = 100_000;

  /**
   * Enough epochs that the job is still training at both kills. More cores train faster, and so get
   * more epochs.
   */
  private static final int EPOCHS =
      15 * Ints.constrainToRange(Runtime.getRuntime().availableProcessors(), 2, 4);

  private static final String COMMAND =
      "submit --model logistic --workers 3 --servers 2 --checkpoint-every 1s --epochs "
          + EPOCHS
          + " --input clicks/train --validation clicks/validation --output clicks/result";

  static final String HELP =
      """
      Usage: weft demo
      Starts a local cluster, makes a click log, trains on it while a worker and a server are
      killed, and shows the result.
      """;

  private final LocalCluster cluster;
  private final DemoCommentary commentary;
  private volatile boolean jobEnded;

  private Demo(LocalCluster cluster, DemoCommentary commentary) {
    this.cluster = cluster;
    this.commentary = commentary;
  }

  static ExitCode run(List<String> arguments, PrintStream out, PrintStream err)
      throws IOException, InterruptedException {

    if (!arguments.isEmpty()) {
      throw new BadSettingException("demo takes no options. Leave out " + arguments.get(0) + ".");
    }
    DemoCommentary commentary = new DemoCommentary(err);
    commentary.say("Starting HDFS and a YARN cluster of 3 nodes on this machine.");
    ClusterFolder folder = ClusterFolder.temporary();
    try (LocalCluster cluster = LocalCluster.start(folder, ClusterShape.standard(3, 0), Map.of())) {
      ExitCode code = new Demo(cluster, commentary).trainAndReport(out);
      if (code == ExitCode.FAILED) {
        err.println("The containers' logs are kept in " + folder.saveLogs() + ".");
      }
      return code;
    }
  }

  private ExitCode trainAndReport(PrintStream out) throws IOException {
    commentary.say(
        "Writing a click log of %s to HDFS."
            .formatted(HumanReadable.count((long) TRAINING_FILES * ROWS_A_FILE, "row")));
    ClickLog log = new ClickLog(SEED);
    ClickLog.Sample training = new ClickLog.Sample(0, 0, 0);
    for (int file = 0; file < TRAINING_FILES; file++) {
      training = training.plus(write(log, "clicks/train/part-" + file, ROWS_A_FILE));
    }
    ClickLog.Sample validation = write(log, "clicks/validation/part-0", VALIDATION_ROWS);

    commentary.say("Training. A worker and then a server will be killed on the way.");
    FaultInjector injector = new FaultInjector(statuses(), Demo::kill, commentary);
    CompletableFuture<Optional<String>> missedKill = CompletableFuture.supplyAsync(injector::run);
    ByteArrayOutputStream summary = new ByteArrayOutputStream();
    ExitCode code = submit(new PrintStream(summary, true, UTF_8));
    jobEnded = true;
    if (code == ExitCode.STOPPED) {
      return code;
    }
    if (code != ExitCode.SUCCEEDED) {
      return verdict(List.of("The job did not succeed, for the reason above."));
    }

    DemoReport report =
        new DemoReport(
            Json.read(summary.toString(UTF_8), Summary.class), EPOCHS, training, validation);
    report.printTo(out);
    List<String> problems = new ArrayList<>(report.problems());
    missedKill.join().ifPresent(problems::add);
    return verdict(problems);
  }

  private ClickLog.Sample write(ClickLog log, String path, int rows) throws IOException {
    FileSystem hdfs = FileSystem.get(cluster.configuration());
    try (Writer file =
        new BufferedWriter(new OutputStreamWriter(hdfs.create(new Path(path)), UTF_8))) {
      return log.write(file, rows);
    }
  }

  private ExitCode submit(PrintStream summary) {
    PrintStream messages = commentary.forClient();
    messages.println("$ weft " + COMMAND.replace(" --input", " \\\n    --input"));
    String[] args = Splitter.on(' ').splitToList(COMMAND).toArray(String[]::new);
    return ExitCode.of(Weft.run(args, cluster.configuration(), summary, messages));
  }

  /** The job's statuses, asked for as a user would, from its submission to its end. */
  private Iterator<JobStatus> statuses() {
    return Stream.generate(this::pollStatus)
        .takeWhile(status -> !jobEnded)
        .flatMap(Optional::stream)
        .iterator();
  }

  private Optional<JobStatus> pollStatus() {
    Uninterruptibles.sleepUninterruptibly(POLL_EVERY);
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(json, true, UTF_8);
    PrintStream ignored = new PrintStream(new ByteArrayOutputStream(), false, UTF_8);
    return commentary
        .application()
        .map(id -> new String[] {"status", id, "--json"})
        .filter(args -> Weft.run(args, cluster.configuration(), out, ignored) == 0)
        .map(args -> Json.read(json.toString(UTF_8), JobStatus.class));
  }

  /**
   * Kills a process only if it descends from this JVM, since the pid comes from a status that is a
   * moment old.
   */
  private static boolean kill(long pid) {
    return ProcessHandle.current()
        .descendants()
        .anyMatch(process -> process.pid() == pid && process.destroyForcibly());
  }

  private ExitCode verdict(List<String> problems) {
    problems.forEach(problem -> commentary.say("The demo failed. " + problem));
    return problems.isEmpty() ? ExitCode.SUCCEEDED : ExitCode.FAILED;
  }
}
