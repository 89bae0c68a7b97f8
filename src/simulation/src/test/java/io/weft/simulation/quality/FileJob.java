package io.weft.simulation.quality;

import com.google.common.base.Splitter;
import io.weft.client.cli.Arguments;
import io.weft.client.cli.ClientConfig;
import io.weft.client.cli.Command;
import io.weft.client.job.CheckedJob;
import io.weft.client.staging.LocalizedFile;
import io.weft.container.agent.Agent;
import io.weft.core.control.Role;
import io.weft.core.control.TaskState;
import io.weft.core.features.Encoding;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.net.Dialer;
import io.weft.core.status.Summary;
import io.weft.core.storage.Content;
import io.weft.core.task.Background;
import io.weft.core.task.Disk;
import io.weft.core.task.Server;
import io.weft.engine.BuiltInKind;
import io.weft.engine.TaskFactory;
import io.weft.engine.worker.Worker;
import io.weft.simulation.cluster.Invariant;
import io.weft.simulation.cluster.SimulatedAgent;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.cluster.SimulationConfig;
import io.weft.simulation.job.builtin.SimulatedDisk;
import io.weft.simulation.job.builtin.SimulatedServer;
import io.weft.simulation.job.builtin.SimulatedWorker;
import io.weft.simulation.scenario.Scenario;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;

/**
 * A job as a user types it, on real files. The real client checks it, and the real master, workers
 * and servers run it, in the simulated cluster.
 */
final class FileJob implements SimulatedWorker.Job, SimulatedServer.Job {
  private static final Configuration CONF = new Configuration();

  private final CheckedJob checked;
  private final Path folder;
  private Scenario scenario;
  private Summary summary;

  /**
   * {@code options} are those of {@code submit}, parted by spaces. The job's own files go in {@code
   * scratch}.
   */
  FileJob(Path scratch, String options) throws IOException {
    this(scratch, Command.SUBMIT, options);
  }

  FileJob(Path scratch, Command command, String options) throws IOException {
    folder = Files.createTempDirectory(scratch, "job");
    List<String> words = new ArrayList<>(Splitter.on(' ').omitEmptyStrings().splitToList(options));
    words.addAll(List.of("--output", folder.resolve("out").toString()));
    Arguments arguments = Arguments.parse(command, words);
    checked = CheckedJob.check(arguments, ClientConfig.of(arguments, CONF), warning -> {});
    for (Map.Entry<String, Content> plan : checked.plans().entrySet()) {
      try (OutputStream out = Files.newOutputStream(folder.resolve(plan.getKey()))) {
        plan.getValue().writeTo(out);
      }
    }
    for (LocalizedFile file : checked.savedModelFiles()) {
      Path copy = folder.resolve(file.name().substring(JobFiles.localized("").length()));
      Files.createDirectories(copy.getParent());
      Files.copy(file.localFile().toPath(), copy);
    }
  }

  /** What the user is told at submission. */
  List<String> notes() {
    return checked.notes();
  }

  /** The job's cluster, in which it has been submitted. */
  Scenario scenario() {
    if (scenario == null) {
      SimulationConfig config = new SimulationConfig(this);
      config.allowance = Integer.MAX_VALUE;
      scenario = new Scenario(config);
    }
    return scenario;
  }

  /** Runs the job to its end, unless that has been done. */
  Summary succeeds() {
    summary = summary == null ? scenario().succeeds() : summary;
    return summary;
  }

  /** Runs the job to its end, and gives a figure of its validation. */
  double figure(String name) {
    return Summary.numbersIn(succeeds().validation()).get(name).doubleValue();
  }

  /** Runs the job to its end, and writes out the folder of its model. */
  Path model() throws IOException {
    succeeds();
    Path model = Files.createDirectories(folder.resolve("published"));
    for (Map.Entry<String, byte[]> file : scenario.cluster.hdfs.model().entrySet()) {
      Files.write(model.resolve(file.getKey()), file.getValue());
    }
    return model;
  }

  @Override
  public JobType type() {
    return checked.type();
  }

  @Override
  public void configure(SimulationConfig config) {
    config.withAll(checked.settings());
  }

  @Override
  public Agent newAgent(SimulatedAgent host) {
    return host.newBuiltInAgent(
        incarnation ->
            host.container.role == Role.SERVER
                ? new SimulatedServer(host, incarnation, this)
                : new SimulatedWorker(host, incarnation, this));
  }

  @Override
  public List<Invariant> invariants(SimulatedCluster cluster) {
    return List.of();
  }

  @Override
  public Worker newWorker(SimulatedWorker task, Dialer dialer, Consumer<TaskState> reporter) {
    Disk disk = new SimulatedDisk(task);
    try {
      return new Worker(
          BuiltInKind.of(type()).handler(factory(task), disk, dialer, task.work::execute),
          task.monitor,
          reporter);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Server newServer(
      SimulatedServer task, Encoding encoding, Background background, Server.Reporter reporter) {
    return factory(task).server(encoding, "node", background, reporter);
  }

  private TaskFactory factory(SimulatedTask task) {
    return new TaskFactory(
        checked.settings(),
        type(),
        () -> CONF,
        folder,
        checked.streamedFiles().stream()
            .collect(
                Collectors.toMap(LocalizedFile::name, file -> file.source().getPath().toString())),
        folder,
        task.monitor);
  }
}
