package io.weft.simulation.job.builtin;

import io.weft.core.storage.Content;
import io.weft.core.storage.ContentReader;
import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.storage.StoredFile;
import io.weft.core.task.Disk;
import io.weft.core.training.TrainingPosition;
import io.weft.simulation.cluster.SimulatedCluster;
import io.weft.simulation.cluster.SimulatedTask;
import io.weft.simulation.cluster.StoredCheckpoint;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.commons.io.FilenameUtils;

/**
 * One task's way to the {@link io.weft.simulation.cluster.SimulatedHdfs}. Its calls take virtual
 * time on the task's working thread.
 */
public final class SimulatedDisk implements Disk {
  private final SimulatedTask task;
  private final SimulatedCluster cluster;

  public SimulatedDisk(SimulatedTask task) {
    this.task = task;
    this.cluster = task.cluster;
  }

  @Override
  public StoredFile write(String folder, String name, Content content) throws IOException {
    task.spend(cluster.diskDelay());
    cluster.hdfs.maybeFail();
    Map<String, byte[]> files = cluster.hdfs.staged.get(folder);
    if (files == null) {
      throw new FileNotFoundException(folder);
    }
    ByteArrayOutputStream out =
        new ByteArrayOutputStream() {
          @Override
          public void write(byte[] bytes, int from, int length) {
            task.spend(cluster.config.chunkTime);
            super.write(bytes, from, length);
          }
        };
    content.writeTo(out);
    byte[] bytes = out.toByteArray();
    task.work.emit(() -> files.put(name, bytes));
    return new StoredFile(name, bytes.length, Integer.toHexString(Arrays.hashCode(bytes)));
  }

  @Override
  public TrainingPosition read(String path, Predicate<String> wanted, ContentReader reader)
      throws IOException {
    task.spend(cluster.diskDelay());
    StoredCheckpoint newest = open(path);
    for (StoredCheckpoint link : newest.chain()) {
      read(open(link.path), wanted, reader);
    }
    return newest.position;
  }

  private StoredCheckpoint open(String path) throws IOException {
    StoredCheckpoint checkpoint =
        cluster
            .hdfs
            .find(path)
            .orElseThrow(() -> damage(path, StoredCheckpoint.MANIFEST, "it is missing"));
    verify(checkpoint, StoredCheckpoint.MANIFEST);
    return checkpoint;
  }

  private void read(StoredCheckpoint checkpoint, Predicate<String> wanted, ContentReader reader)
      throws IOException {
    for (Map.Entry<String, byte[]> file : checkpoint.files.entrySet()) {
      if (wanted.test(file.getKey())) {
        verify(checkpoint, file.getKey());
        reader.readFrom(streamOf(file.getValue(), 0));
      }
    }
  }

  @Override
  public InputStream open(String file, long offset) throws IOException {
    task.spend(cluster.diskDelay());
    byte[] bytes = folderOf(file).get(FilenameUtils.getName(file));
    if (bytes == null) {
      throw new FileNotFoundException(file);
    }
    return streamOf(bytes, (int) offset);
  }

  private InputStream streamOf(byte[] file, int offset) {
    return new ByteArrayInputStream(file, offset, file.length) {
      @Override
      public int read(byte[] bytes, int from, int length) {
        task.spend(cluster.config.chunkTime);
        return super.read(bytes, from, length);
      }
    };
  }

  @Override
  public void delete(String file) throws IOException {
    Map<String, byte[]> files = folderOf(file);
    task.work.emit(() -> files.remove(FilenameUtils.getName(file)));
  }

  private Map<String, byte[]> folderOf(String file) throws FileNotFoundException {
    Map<String, byte[]> files =
        cluster.hdfs.staged.get(FilenameUtils.getFullPathNoEndSeparator(file));
    if (files == null) {
      throw new FileNotFoundException(file);
    }
    return files;
  }

  @Override
  public boolean isGone(String folder) {
    return !cluster.hdfs.staged.containsKey(folder);
  }

  private static void verify(StoredCheckpoint checkpoint, String file)
      throws DamagedCheckpointException {
    if (checkpoint.damaged.contains(file)) {
      throw damage(checkpoint.path, file, "its checksum is wrong");
    }
  }

  private static DamagedCheckpointException damage(String path, String file, String problem) {
    return new DamagedCheckpointException(path + "/" + file, problem);
  }
}
