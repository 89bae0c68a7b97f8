package io.weft.checkpoint;

import static com.google.common.base.Preconditions.checkArgument;
import static io.weft.checkpoint.StrictFileSystem.BUFFER_BYTES;
import static io.weft.checkpoint.StrictFileSystem.child;

import com.google.common.base.Throwables;
import com.google.common.io.ByteStreams;
import com.google.common.io.CountingOutputStream;
import io.weft.core.HumanReadable;
import io.weft.core.storage.Content;
import io.weft.core.storage.ContentReader;
import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.storage.StoredFile;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import java.util.zip.Checksum;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lists and reads the checkpoints in a folder, and writes the files of one that is being made.
 *
 * <p>A checkpoint is a folder of files and a manifest with each file's length and checksum. A read
 * checks every byte against that, also if the reader stops early, and throws {@link
 * DamagedCheckpointException} on a difference. Writing a file here does not make it visible: only
 * the master's {@link CheckpointWriter} commits. Servers, agents, the master and the client all use
 * this class. It is safe for any thread, and every call blocks.
 */
public final class CheckpointStore {
  private static final Logger LOG = LoggerFactory.getLogger(CheckpointStore.class);

  private final Configuration conf;

  public CheckpointStore(Configuration conf) {
    this.conf = conf;
  }

  /** Returns the committed checkpoints' folders, newest first; none if {@code dir} is absent. */
  public List<Path> list(Path dir) throws IOException {
    return listAfter(dir, 0);
  }

  /** The same, for those whose sequence number is above the given one. */
  public List<Path> listAfter(Path dir, long sequence) throws IOException {
    Path qualified = StrictFileSystem.of(conf, dir).qualify(dir);
    return names(dir).stream()
        .filter(name -> !name.isSetAside() && name.sequence() > sequence)
        .map(name -> new Path(qualified, name.text()))
        .toList();
  }

  /** Returns the highest sequence number in the folder, set aside or not; 0 if there is none. */
  public long lastSequence(Path dir) throws IOException {
    return names(dir).stream().mapToLong(CheckpointName::sequence).max().orElse(0);
  }

  /**
   * Reads a checkpoint's manifest, and none of its other files.
   *
   * @throws DamagedCheckpointException if the manifest is missing or changed
   */
  public Checkpoint open(Path checkpoint) throws IOException {
    StrictFileSystem fs = StrictFileSystem.of(conf, checkpoint);
    Path file = new Path(checkpoint, Manifest.FILE);
    byte[] manifest;
    try (InputStream in = new CheckpointInputStream(fs, file)) {
      manifest = in.readAllBytes();
    } catch (IOException e) {
      throw classify(fs, file, e);
    }
    return Manifest.decode(fs.qualify(checkpoint), manifest);
  }

  /**
   * What a restore reads, in order: a whole checkpoint, then any increments up to the given one.
   *
   * @throws DamagedCheckpointException if one of their manifests is missing or changed
   */
  public List<Checkpoint> chain(Path checkpoint) throws IOException {
    Deque<Checkpoint> chain = new ArrayDeque<>(List.of(open(checkpoint)));
    for (String base = chain.getFirst().base(); base != null; base = chain.getFirst().base()) {
      Checkpoint older = open(child(checkpoint.getParent(), base));
      if (older.sequence() >= chain.getFirst().sequence()) {
        throw new DamagedCheckpointException(
            older.path(), "it is no older than an increment on it");
      }
      chain.addFirst(older);
    }
    return List.copyOf(chain);
  }

  /**
   * Reads every byte of each of its own files.
   *
   * @throws DamagedCheckpointException for the first file that is not what was written
   */
  public void verify(Checkpoint checkpoint) throws IOException {
    for (StoredFile stored : checkpoint.files()) {
      verify(child(checkpoint.path(), stored.name()), stored);
    }
  }

  /**
   * Gives one file to a reader, which may stop early, and checks all of it before returning.
   *
   * @throws DamagedCheckpointException if the file is not what was written, whatever the reader
   *     threw; if it is whole, the reader's own exception is passed on
   */
  public void read(Checkpoint checkpoint, String name, ContentReader reader) throws IOException {
    Path file = child(checkpoint.path(), name);
    StoredFile stored =
        checkpoint.files().stream()
            .filter(candidate -> candidate.name().equals(name))
            .findFirst()
            .orElseThrow(
                () -> new FileNotFoundException(checkpoint.path() + " lists no file " + name));
    try {
      readChecked(file, stored, reader);
      LOG.info("Read and verified {} ({}).", file, HumanReadable.size(stored.length()));
    } catch (DamagedCheckpointException e) {
      throw e;
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      // A reader can fail in any way on damaged bytes. It may even run out of memory, by allocating
      // an array of a damaged length.
      try {
        verify(file, stored);
      } catch (DamagedCheckpointException damage) {
        damage.addSuppressed(e);
        throw damage;
      } catch (IOException undecided) {
        e.addSuppressed(undecided);
      }
      throw e;
    }
  }

  /**
   * Writes one file of a checkpoint, durably. Fails if the pending folder is gone, because the
   * checkpoint was given up or its master replaced.
   */
  public StoredFile write(Path pendingFolder, String name, Content writer) throws IOException {
    checkArgument(!name.equals(Manifest.FILE), "%s is reserved. Choose another name.", name);
    Checksum checksum = new CRC32C();
    CountingOutputStream counted = new CountingOutputStream(create(child(pendingFolder, name)));
    try (OutputStream out =
        new BufferedOutputStream(new CheckedOutputStream(counted, checksum), BUFFER_BYTES)) {
      writer.writeTo(out);
    }
    LOG.info("Wrote {} in {} ({}).", name, pendingFolder, HumanReadable.size(counted.getCount()));
    return new StoredFile(name, counted.getCount(), Manifest.hex(checksum));
  }

  /** Creates or truncates a plain file in a folder that exists. Closing makes it durable. */
  public OutputStream create(Path file) throws IOException {
    return StrictFileSystem.of(conf, file).create(file);
  }

  /** Returns the names of the committed and the set-aside checkpoints, newest first. */
  List<CheckpointName> names(Path dir) throws IOException {
    return StrictFileSystem.of(conf, dir).list(dir).stream()
        .filter(FileStatus::isDirectory)
        .flatMap(entry -> CheckpointName.parse(entry.getPath().getName()).stream())
        .sorted(Comparator.comparingLong(CheckpointName::sequence).reversed())
        .toList();
  }

  /** Checks that a file is there at its length, without reading it. */
  void checkLength(Path file, StoredFile stored) throws IOException {
    StrictFileSystem fs = StrictFileSystem.of(conf, file);
    long length;
    try {
      length = fs.status(file).getLen();
    } catch (FileNotFoundException e) {
      throw classify(fs, file, e);
    }
    if (length != stored.length()) {
      throw new DamagedCheckpointException(
          file, "its length is " + length + " bytes, not " + stored.length());
    }
  }

  private void verify(Path file, StoredFile stored) throws IOException {
    try {
      readChecked(file, stored, in -> {});
    } catch (DamagedCheckpointException e) {
      throw e;
    } catch (IOException e) {
      throw classify(StrictFileSystem.of(conf, file), file, e);
    }
  }

  private void readChecked(Path file, StoredFile stored, ContentReader reader) throws IOException {
    checkLength(file, stored);
    Checksum checksum = new CRC32C();
    try (InputStream in =
        new CheckedInputStream(
            new CheckpointInputStream(StrictFileSystem.of(conf, file), file), checksum)) {
      reader.readFrom(
          new BufferedInputStream(in, BUFFER_BYTES) {
            @Override
            public void close() {
              // Leave the stream open: the rest of the file must still be read for its checksum.
            }
          });
      ByteStreams.exhaust(in);
    }
    String actual = Manifest.hex(checksum);
    if (!actual.equals(stored.checksum())) {
      throw new DamagedCheckpointException(
          file, "its checksum is " + actual + ", not " + stored.checksum());
    }
  }

  /** Returns the file system's failure as damage if it is that, and otherwise unchanged. */
  private static IOException classify(StrictFileSystem fs, Path file, IOException failure)
      throws IOException {
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      // The local file system also says "not found" of a file that it may not open.
      if (cause instanceof FileNotFoundException && !fs.exists(file)) {
        return new DamagedCheckpointException(file, "it is missing", failure);
      }
      if (cause instanceof ChecksumException) {
        return new DamagedCheckpointException(file, "it fails HDFS's own checksum", failure);
      }
    }
    return failure;
  }
}
