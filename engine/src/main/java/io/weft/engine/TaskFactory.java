package io.weft.engine;

import io.weft.core.FatalException;
import io.weft.core.HumanReadable;
import io.weft.core.control.TaskState;
import io.weft.core.features.Encoding;
import io.weft.core.features.FeatureRules;
import io.weft.core.job.JobFiles;
import io.weft.core.job.JobType;
import io.weft.core.net.Dialer;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.task.Background;
import io.weft.core.task.Disk;
import io.weft.core.task.ProgressMonitor;
import io.weft.core.task.Server;
import io.weft.data.plan.InputPlan;
import io.weft.engine.model.SavedModel;
import io.weft.engine.worker.Worker;
import io.weft.models.Model;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts a built-in job's workers and servers together, in a container or anywhere else. It supplies
 * the files, the file system and the threads; the job's {@link BuiltInKind} supplies the rest.
 *
 * @param files a local folder with the input's plans and any saved model, under the names that
 *     {@link JobFiles} gives
 * @param scratch a local folder for what does not fit in memory
 */
public record TaskFactory(
    Settings settings,
    JobType jobType,
    Supplier<Configuration> conf,
    Path files,
    Path scratch,
    ProgressMonitor monitor) {
  private static final Logger LOG = LoggerFactory.getLogger(TaskFactory.class);

  public Worker worker(Dialer dialer, Consumer<TaskState> reporter) throws IOException {
    Disk disk = new HadoopDisk(conf);
    return new Worker(BuiltInKind.of(jobType).handler(this, disk, dialer), disk, monitor, reporter);
  }

  /**
   * Makes a server, which only a job that trains has.
   *
   * @param host the name by which workers reach it
   * @param thread the thread on which the server is called
   */
  public Server server(Encoding encoding, String host, Executor thread, Server.Reporter reporter) {

    return server(encoding, host, new Background(new HadoopDisk(conf), thread, monitor), reporter);
  }

  /** The same, with another disk or other threads. */
  public Server server(
      Encoding encoding, String host, Background background, Server.Reporter reporter) {
    Model model = model(encoding, 1, 0);
    return TrainingKind.of((JobType.Training) jobType)
        .server(
            new TrainingKind.ServerContext(
                settings, model, encoding, this::savedModel, host, background, reporter));
  }

  Model model(Encoding encoding, int threads, int gpus) {
    LOG.info(
        "Making the model {} for {} features, with {} and {}.",
        settings.get(Options.MODEL),
        encoding.features(),
        HumanReadable.count(threads, "thread"),
        HumanReadable.count(gpus, "GPU"));
    FeatureRules rules = ((JobType.Training) jobType).rules();
    return Learners.load(
        settings.get(Options.MODEL),
        settings.pairs(Options.PARAM),
        Learners.shapeOf(rules.columns(), rules.labels(), encoding, threads, gpus),
        TaskFactory.class.getClassLoader());
  }

  /**
   * Opens the saved model that was shipped with the job. A failure is fatal: the files are on the
   * local disk, so another try would go no better.
   */
  SavedModel savedModel() {
    try {
      SavedModel saved =
          SavedModel.open(files.resolve(JobFiles.SAVED_MODEL), monitor::markProgress);
      LOG.info(
          "Opened the saved {} model, whose SHA-256 is {}.",
          saved.card().model(),
          saved.card().sha256());
      return saved;
    } catch (IOException e) {
      throw new FatalException(e);
    }
  }

  InputPlan plan(String name) throws IOException {
    try (InputStream in = new BufferedInputStream(Files.newInputStream(files.resolve(name)))) {
      return InputPlan.read(in);
    }
  }
}
