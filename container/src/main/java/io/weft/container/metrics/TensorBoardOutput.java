package io.weft.container.metrics;

import io.weft.checkpoint.Folders;
import io.weft.core.Threads;
import io.weft.core.job.JobFiles;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import io.weft.core.storage.Content;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Where a container's runs store their event files, and the thread on which they do. */
public final class TensorBoardOutput {
  private final Settings settings;
  private final Configuration conf;
  private final ScheduledExecutorService thread = Threads.single("tensorboard");

  public TensorBoardOutput(Settings settings, Configuration conf) {
    this.settings = settings;
    this.conf = conf;
  }

  /** Begins to watch for a run that is about to start. Empty without {@code --tensorboard}. */
  public Optional<TensorBoardFolder> watch(String task) throws IOException {
    if (!settings.has(Options.TENSORBOARD)) {
      return Optional.empty();
    }
    // The time orders a file's segments across runs, also those of several applications.
    String writer = System.currentTimeMillis() + "-" + task;
    return Optional.of(
        new TensorBoardFolder(
            new File(settings.get(Options.TENSORBOARD)).toPath().toAbsolutePath().normalize(),
            writer,
            this::write,
            thread));
  }

  private void write(String name, Content content) throws IOException {
    Path output = new Path(settings.get(Options.OUTPUT));
    if (!output.getFileSystem(conf).exists(output)) {
      throw new FileNotFoundException(output + " has been removed");
    }
    Folders.replaceFile(conf, new Path(output, JobFiles.TENSORBOARD), name, content);
  }
}
