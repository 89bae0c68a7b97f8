package io.weft.engine;

import io.weft.checkpoint.Checkpoint;
import io.weft.checkpoint.CheckpointStore;
import io.weft.core.Json;
import io.weft.core.hdfs.InputFileSystems;
import io.weft.core.storage.Content;
import io.weft.core.storage.ContentReader;
import io.weft.core.storage.StoredFile;
import io.weft.core.task.Disk;
import io.weft.core.training.TrainingPosition;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;

/** Checkpoints and models, on a Hadoop file system. For any thread. */
public final class HadoopDisk implements Disk {

  private final Supplier<Configuration> conf;

  /**
   * The configuration is asked for only when a file is, which a new server may not need for a
   * while.
   */
  public HadoopDisk(Supplier<Configuration> conf) {
    this.conf = conf;
  }

  @Override
  public boolean isGone(String folder) throws IOException {
    Path path = new Path(folder);
    return !path.getFileSystem(conf.get()).exists(path);
  }

  @Override
  public InputStream open(String file, long offset) throws IOException {
    Path path = new Path(file);
    FSDataInputStream in = InputFileSystems.of(path, conf.get()).open(path);
    try {
      in.seek(offset);
    } catch (IOException e) {
      IOUtils.closeStream(in);
      throw e;
    }
    return new BufferedInputStream(in, 1 << 16);
  }

  @Override
  public void delete(String file) throws IOException {
    Path path = new Path(file);
    if (!path.getFileSystem(conf.get()).delete(path, false)) {
      throw new IOException("Could not remove " + file);
    }
  }

  @Override
  public StoredFile write(String folder, String name, Content content) throws IOException {
    return new CheckpointStore(conf.get()).write(new Path(folder), name, content);
  }

  @Override
  public TrainingPosition read(String path, Predicate<String> wanted, ContentReader reader)
      throws IOException {
    CheckpointStore store = new CheckpointStore(conf.get());
    List<Checkpoint> chain = store.chain(new Path(path));
    for (Checkpoint checkpoint : chain) {
      for (StoredFile file : checkpoint.files()) {
        if (wanted.test(file.name())) {

          store.read(checkpoint, file.name(), reader);
        }
      }
    }
    return Json.read(chain.get(chain.size() - 1).state(), TrainingPosition.class);
  }
}
