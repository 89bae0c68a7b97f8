package io.weft.engine;

import io.weft.checkpoint.Checkpoint;
import io.weft.checkpoint.CheckpointStore;
import io.weft.core.Json;
import io.weft.core.storage.Content;
import io.weft.core.storage.ContentReader;
import io.weft.core.storage.StoredFile;
import io.weft.core.task.Disk;
import io.weft.core.training.TrainingPosition;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** The servers' checkpoints, on a Hadoop file system. For any thread. */
public final class HadoopDisk implements Disk {

  private final Configuration conf;
  private final CheckpointStore store;

  public HadoopDisk(Configuration conf) {
    this.conf = conf;
    this.store = new CheckpointStore(conf);
  }

  @Override
  public boolean isGone(String folder) throws IOException {
    Path path = new Path(folder);
    return !path.getFileSystem(conf).exists(path);
  }

  @Override
  public StoredFile write(String folder, String name, Content content) throws IOException {
    return store.write(new Path(folder), name, content);
  }

  @Override
  public TrainingPosition read(String path, Predicate<String> wanted, ContentReader reader)
      throws IOException {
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
