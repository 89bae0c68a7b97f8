package io.weft.engine;

import com.google.common.collect.Maps;
import io.weft.core.storage.Content;
import io.weft.core.storage.ContentReader;
import io.weft.core.storage.StoredFile;
import io.weft.core.task.Disk;
import io.weft.core.training.TrainingPosition;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.io.FilenameUtils;

/** Folders of files, in memory. */
public final class MemoryDisk implements Disk {
  private final Map<String, Map<String, byte[]>> folders = new HashMap<>();
  private final Map<String, TrainingPosition> positions = new HashMap<>();

  private final Set<String> gone = new HashSet<>();

  /** By name, in the order of writing. A test may change them. */
  public Map<String, byte[]> files(String folder) {
    return folders.computeIfAbsent(folder, unused -> new LinkedHashMap<>());
  }

  public void takeAway(String folder) {
    gone.add(folder);
  }

  public void commit(String folder, TrainingPosition position) {
    positions.put(folder, position);
  }

  @Override
  public StoredFile write(String folder, String name, Content content) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    content.writeTo(out);
    files(folder).put(name, out.toByteArray());
    return new StoredFile(name, out.size(), "");
  }

  @Override
  public TrainingPosition read(String checkpoint, Predicate<String> wanted, ContentReader reader)
      throws IOException {
    for (byte[] file : Maps.filterKeys(files(checkpoint), wanted::test).values()) {
      reader.readFrom(new ByteArrayInputStream(file));
    }
    return positions.get(checkpoint);
  }

  @Override
  public InputStream open(String file, long offset) throws IOException {
    byte[] bytes =
        files(FilenameUtils.getPathNoEndSeparator(file)).get(FilenameUtils.getName(file));
    if (bytes == null) {
      throw new FileNotFoundException(file);
    }
    return new ByteArrayInputStream(bytes, (int) offset, bytes.length);
  }

  @Override
  public void delete(String file) {
    files(FilenameUtils.getPathNoEndSeparator(file)).remove(FilenameUtils.getName(file));
  }

  @Override
  public boolean isGone(String folder) {
    return gone.contains(folder);
  }
}
