package io.weft.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonParseException;
import io.weft.core.SecretMasking;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/** A JSON file in which Weft notes something about a job, with that job's fingerprint. */
final class JobRecordFile {
  private JobRecordFile() {}

  /** Empty if the file is absent. */
  static <T> Optional<T> read(Configuration conf, Path file, Class<T> type) throws IOException {
    StrictFileSystem fs = StrictFileSystem.of(conf, file);
    try {
      return Optional.of(JsonFormat.parse(file, new String(fs.read(file), UTF_8), type));
    } catch (FileNotFoundException e) {
      // The local file system also says "not found" of a file that it may not open.
      if (fs.exists(file)) {
        throw e;
      }
      return Optional.empty();
    } catch (JsonParseException e) {
      throw new IOException(
          file
              + " is unreadable, so the folder's job is unknown. Use another folder, or remove"
              + " this one if no job uses it.",
          e);
    }
  }

  /** The file is its owner's alone if the job's command or parameters may hold a secret. */
  static void write(StrictFileSystem fs, Path file, Object content, Map<String, String> fingerprint)
      throws IOException {
    boolean secret =
        fingerprint.entrySet().stream()
            .map(Object::toString)
            .anyMatch(
                line ->
                    SecretMasking.isSensitive(line) || !SecretMasking.masked(line).equals(line));
    fs.write(
        file,
        (JsonFormat.print(content) + "\n").getBytes(UTF_8),
        secret ? new FsPermission((short) 0600) : FsPermission.getFileDefault());
  }

  /** Writes it so that a reader sees the old file or the new, creating its folder if needed. */
  static void replace(
      Configuration conf, Path file, Object content, Map<String, String> fingerprint)
      throws IOException {
    StrictFileSystem fs = StrictFileSystem.of(conf, file);
    fs.makeFolders(file.getParent());
    if (!Folders.hasAtomicRename(conf, file)) {
      // On an object store a file appears whole or not at all, so no rename is needed.
      write(fs, file, content, fingerprint);
      return;
    }
    Path staged = file.suffix("." + UUID.randomUUID());
    try {
      write(fs, staged, content, fingerprint);
      fs.replaceFile(staged, file);
    } catch (IOException e) {
      try {
        fs.delete(staged);
      } catch (IOException notDeleted) {
        e.addSuppressed(notDeleted);
      }
      throw e;
    }
  }
}
