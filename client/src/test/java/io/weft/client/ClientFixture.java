package io.weft.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import com.google.common.io.ByteSource;
import io.weft.checkpoint.CheckpointStore;
import io.weft.checkpoint.CheckpointWriter;
import io.weft.checkpoint.FencedFolder;
import io.weft.checkpoint.FolderOwner;
import io.weft.checkpoint.OutputPublisher;
import io.weft.client.cli.Arguments;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.Command;
import io.weft.client.cli.CommandException;
import io.weft.client.cli.ExitCode;
import io.weft.client.cli.Terminal;
import io.weft.client.job.CheckedJob;
import io.weft.client.staging.WeftJar;
import io.weft.client.submit.JobSubmitter;
import io.weft.client.yarn.FakeYarn;
import io.weft.client.yarn.YarnConnection;
import io.weft.core.Json;
import io.weft.core.job.Diagnostics;
import io.weft.core.job.JobSpec;
import io.weft.core.status.JobEvent;
import io.weft.core.status.JobState;
import io.weft.core.status.JobStatus;
import io.weft.core.status.Summary;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.junit.rules.TemporaryFolder;

/** A folder with some input, and a console whose output a test can read. */
public final class ClientFixture extends TemporaryFolder {
  public final Configuration conf = new Configuration();
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();

  @Override
  protected void before() throws Throwable {
    super.before();
    write("data/part-0", "1 1:1\n0 2:1\n");
    write("weft.jar", "jar");
    conf.set("weft.staging-dir", path("staging"));
  }

  public String path(String name) {
    return file(name).toString();
  }

  public File file(String name) {
    return new File(getRoot(), name);
  }

  public String write(String name, String text) throws IOException {
    Files.createDirectories(file(name).toPath().getParent());
    return Files.writeString(file(name).toPath(), text).toString();
  }

  public String read(String name) throws IOException {
    return Files.readString(file(name).toPath());
  }

  /** The options of a small job, then these. They may replace its model, input or output. */
  public String[] job(String... more) {
    return Stream.concat(
            Stream.of(
                "-Dweft.model=logistic",
                "-Dweft.input=" + path("data"),
                "-Dweft.output=" + path("out")),
            Stream.of(more))
        .toArray(String[]::new);
  }

  public ClientConfig config(String... more) {
    return ClientConfig.of(Arguments.parse(Command.SUBMIT, List.of(job(more))), conf);
  }

  public CheckedJob checked(String... more) throws IOException {
    return checked(warning -> {}, more);
  }

  public CheckedJob checked(Consumer<String> warnings, String... more) throws IOException {
    return CheckedJob.check(
        Arguments.parse(Command.SUBMIT, List.of(job(more))), config(more), warnings);
  }

  public int run(String... args) {
    return Weft.run(args, conf, fresh(out), fresh(err));
  }

  public int check(String... more) {
    return ClientMain.check(Lists.asList("submit", job(more)), conf, fresh(err)).isPresent()
        ? 0
        : 2;
  }

  public Terminal terminal(Ticker ticker) {
    return new Terminal(fresh(out), fresh(err), false, ticker, Terminal.Listener.NONE);
  }

  public Terminal terminal() {
    return terminal(Ticker.systemTicker());
  }

  public ExitCode submit(FakeYarn yarn, String... options) throws IOException {
    return submit(yarn, checked(options));
  }

  /** Runs a whole command line, which gets none of the small job's options. */
  public ExitCode submitCommand(FakeYarn yarn, Command command, String... words)
      throws IOException {
    Arguments arguments = Arguments.parse(command, List.of(words));
    return submit(
        yarn, CheckedJob.check(arguments, ClientConfig.of(arguments, conf), warning -> {}));
  }

  private ExitCode submit(FakeYarn yarn, CheckedJob job) throws IOException {
    try (YarnConnection connection = yarn.connect()) {
      return new JobSubmitter(job, weftJar(), connection, terminal()).run();
    }
  }

  public void assertRefused(FakeYarn yarn, String message, String... options) {
    assertThatThrownBy(() -> submit(yarn, options))
        .hasMessageContaining(message)
        .isInstanceOfSatisfying(
            CommandException.class, e -> assertThat(e.exitCode()).isEqualTo(ExitCode.REFUSED));
  }

  /** The mark on the usual checkpoint folder. */
  public FolderOwner mark() throws IOException {
    return FolderOwner.read(conf, new Path(path("out.checkpoints"))).orElseThrow();
  }

  /** Does what the master of a job that succeeds does. Its weights are its id. */
  public void succeed(FakeYarn yarn, ApplicationId id) throws IOException {
    String attempt = ApplicationAttemptId.newInstance(id, 1).toString();
    Path output = new Path(path("out"));
    CheckpointStore store = new CheckpointStore(conf);
    try (FencedFolder results = FencedFolder.takeOver(conf, output, attempt);
        FencedFolder checkpoints =
            FencedFolder.takeOver(conf, new Path(path("out.checkpoints")), attempt)) {
      JobSpec spec = Json.read(read("staging/" + id + "/job.json"), JobSpec.class);
      CheckpointWriter writer =
          new CheckpointWriter(checkpoints, store, spec.fingerprint(), mark().retention());
      writer.removeSuperseded();
      writer.commit(writer.begin("1"), 1, "{}", List.of(), null);
      Path model = results.scratch("model");
      store.write(model, "weights", weights -> weights.write(id.toString().getBytes(UTF_8)));
      new OutputPublisher(conf, output, results)
          .publishResult(
              mark(),
              model,
              "model",
              Map.of(
                  "summary.json",
                  Json.write(Summary.bare(id.toString(), JobState.SUCCEEDED, "")),
                  "_status.json",
                  Json.write(JobStatus.bare(id.toString(), JobState.SUCCEEDED, "", "")),
                  "events.jsonl",
                  Json.write(new JobEvent(1, JobEvent.Type.EPOCH, null, 1, "Epoch 1 done"))
                      + "\n"
                      + Json.write(new JobEvent(2, JobEvent.Type.END, null, 1, "The end"))));
    }
    yarn.end(id, FinalApplicationStatus.SUCCEEDED, Diagnostics.of("", path("out")));
  }

  public String out() {
    return out.toString(UTF_8);
  }

  public String err() {
    return err.toString(UTF_8);
  }

  private static PrintStream fresh(ByteArrayOutputStream bytes) {
    bytes.reset();
    return new PrintStream(bytes, true, UTF_8);
  }

  /** A stand-in, whose runtime jar is a few bytes. */
  public WeftJar weftJar() throws IOException {
    ByteSource runtime = ByteSource.wrap("runtime".getBytes(UTF_8));
    return new WeftJar(file("weft.jar"), runtime, runtime.hash(Hashing.sha256()));
  }
}
