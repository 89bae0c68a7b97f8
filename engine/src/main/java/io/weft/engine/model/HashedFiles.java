package io.weft.engine.model;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingInputStream;
import com.google.common.hash.HashingOutputStream;
import io.weft.core.storage.Content;
import io.weft.core.storage.ContentReader;
import io.weft.core.storage.ModelFile;
import io.weft.core.storage.StoredFile;
import io.weft.core.task.Disk;
import io.weft.ps.keys.Partitions;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;

/** Writes and reads a model's files, each of which has its SHA-256 in the model's card. */
final class HashedFiles {
  private HashedFiles() {}

  static ModelFile write(
      Disk disk, String folder, String name, Partitions partitions, Content content)
      throws IOException {
    StringBuilder sha256 = new StringBuilder();
    StoredFile written =
        disk.write(
            folder,
            name,
            out -> {
              HashingOutputStream hashed = new HashingOutputStream(Hashing.sha256(), out);
              content.writeTo(hashed);
              sha256.append(hashed.hash());
            });
    return new ModelFile(
        name, written.length(), sha256.toString(), partitions.first(), partitions.end());
  }

  /**
   * Gives a file to a reader, which may stop early, and checks all of it. Closes the stream.
   *
   * @throws DamagedModelException if it is not what was written, whatever the reader threw
   */
  static void read(InputStream stream, ModelFile file, Runnable onProgress, ContentReader reader)
      throws IOException {
    try (HashingInputStream in = new HashingInputStream(Hashing.sha256(), stream)) {
      try {
        reader.readFrom(in);
      } catch (InterruptedIOException e) {
        throw e;
      } catch (IOException | RuntimeException e) {
        checkRest(in, file, onProgress);
        throw e;
      }
      checkRest(in, file, onProgress);
    }
  }

  private static void checkRest(HashingInputStream in, ModelFile file, Runnable onProgress)
      throws IOException {
    byte[] buffer = new byte[1 << 16];
    while (in.read(buffer) >= 0) {
      onProgress.run();
    }
    if (!in.hash().toString().equals(file.sha256())) {
      throw new DamagedModelException(file.name());
    }
  }
}
