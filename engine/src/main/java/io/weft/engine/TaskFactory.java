package io.weft.engine;

import com.google.common.collect.Maps;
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
import io.weft.core.task.ProgressMonitor;
import io.weft.core.task.Server;
import io.weft.data.plan.InputPlan;
import io.weft.engine.model.ModelSource;
import io.weft.engine.model.SavedModel;
import io.weft.engine.worker.Worker;
import io.weft.models.Model;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts a built-in job's workers and servers together, in a container or anywhere else. It supplies
 * the files, the file system and the threads; the job's {@link BuiltInKind} supplies the rest.
 *
 * @param files a local folder with the input's plans and any saved model, under the names that
 *     {@link JobFiles} gives
 * @param streamedFiles as in {@link io.weft.core.job.JobSpec}
 * @param scratch a local folder for what does not fit in memory
 */
public record TaskFactory(
    Settings settings,
    JobType jobType,
    Supplier<Configuration> conf,
    Path files,
    Map<String, String> streamedFiles,
    Path scratch,
    ProgressMonitor monitor) {
  private static final Logger LOG = LoggerFactory.getLogger(TaskFactory.class);

  /** Makes a worker, which is called on the given thread. */
  public Worker worker(Dialer dialer, Executor thread, Consumer<TaskState> reporter)
      throws IOException {
    return new Worker(
        BuiltInKind.of(jobType).handler(this, new HadoopDisk(conf), dialer, thread),
        monitor,
        reporter);
  }

  /**
   * Makes a server.
   *
   * @param host the name by which workers reach it
   * @param thread the thread on which the server is called
   */
  public Server server(
      @Nullable Encoding encoding, String host, Executor thread, Server.Reporter reporter) {

    return server(encoding, host, new Background(new HadoopDisk(conf), thread, monitor), reporter);
  }

  /** The same, with another disk or other threads. */
  public Server server(
      @Nullable Encoding encoding, String host, Background background, Server.Reporter reporter) {
    return BuiltInKind.of(jobType).server(this, encoding, host, background, reporter);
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

  /** One of the job's saved models, by the name that {@link JobFiles} gives it. */
  ModelSource savedModel(String name) {
    String prefix = JobFiles.localized(name) + "/";
    Map<String, String> streamed = new HashMap<>();
    Maps.filterKeys(streamedFiles, file -> file.startsWith(prefix))
        .forEach((file, uri) -> streamed.put(file.substring(prefix.length()), uri));
    return new ModelSource(
        files.resolve(name), streamed, new HadoopDisk(conf), monitor::markProgress);
  }

  /**
   * Opens a saved model that is all on the local disk. A failure is fatal, since another try would
   * go no better.
   */
  ScoringModel localModel(String name, int threads, int gpus) {
    SavedModel saved = savedModel(name).local();
    LOG.info(
        "Opened the saved {} model, whose SHA-256 is {}.",
        saved.card().model(),
        saved.card().sha256());
    try {
      return ScoringModel.of(saved, threads, gpus, TaskFactory.class.getClassLoader());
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
