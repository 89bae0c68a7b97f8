package io.weft.container.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.core.Json;
import io.weft.core.control.Assignment.Transfer;
import io.weft.core.control.TaskState;
import io.weft.core.storage.DamagedCheckpointException;
import io.weft.core.storage.StoredFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries a {@code --checkpoint-folder} to and from the job's checkpoints. Each container stores an
 * index of its files. A file is uploaded once, and later indexes name the checkpoint that has it.
 * Every call blocks.
 */
public record FolderTransfer(CheckpointTransfer files) {
  private static final Pattern INDEX = Pattern.compile("folder-\\d+\\.json");

  /** The components' names are part of the stored format, and so are those of an {@link Entry}. */
  private record Index(List<Entry> files) {}

  /**
   * One file, or one symbolic link.
   *
   * @param modified in microseconds since 1970
   * @param part the stored file that has its content; null for a link
   * @param checkpoint the name of the checkpoint with that part; null for the index's own
   */
  private record Entry(
      String name,
      long length,
      long modified,
      @Nullable String link,
      @Nullable String part,
      @Nullable String checkpoint) {
    Entry storedAs(@Nullable String storedPart, @Nullable String in) {
      return new Entry(name, length, modified, link, storedPart, in);
    }
  }

  /** Uploads all of the folder {@code name} that a step holds. */
  public TaskState.Transferred uploadAll(Path step, String name, Transfer.Step transfer)
      throws IOException {
    return upload(step, FileStamp.allIn(step, name).keySet(), 0, transfer);
  }

  /** Stores these files of {@code parent} for a rank, uploading those that the base lacks. */
  public TaskState.Transferred upload(
      Path parent, Set<String> names, int rank, Transfer.Step transfer) throws IOException {
    Map<Entry, Entry> stored = new HashMap<>();
    try {
      for (Entry entry : transfer.base() == null ? List.<Entry>of() : entriesOf(transfer.base())) {
        stored.put(entry.storedAs(null, null), entry);
      }
    } catch (DamagedCheckpointException e) {
      // Then every file is uploaded, and this checkpoint depends on no other.
    }
    List<Entry> entries = new ArrayList<>();
    List<StoredFile> parts = new ArrayList<>();
    for (String name : names) {
      Path file = parent.resolve(name);
      Entry entry = describe(name, file);
      if (entry.link() != null) {
        entries.add(entry);
      } else if (stored.containsKey(entry)) {
        entries.add(stored.get(entry));
      } else {
        String part = "file-" + rank + "-" + parts.size();
        parts.add(files.upload(file, transfer.folder(), part));
        if (!entry.equals(describe(name, file))) {
          throw new IOException(name + " was written again while it was being copied");
        }
        entries.add(entry.storedAs(part, null));
      }
    }
    byte[] index = Json.pretty(new Index(entries)).getBytes(UTF_8);
    parts.add(
        files.disk().write(transfer.folder(), "folder-" + rank + ".json", out -> out.write(index)));
    List<String> uses =
        entries.stream()
            .flatMap(entry -> Stream.ofNullable(entry.checkpoint()))
            .distinct()
            .toList();
    return new TaskState.Transferred(
        transfer.id(), parts, List.of(), List.copyOf(names), uses, null);
  }

  /** Puts the files of all ranks in the folder {@code name} of {@code parent}. */
  public void restore(String checkpoint, Path parent, String name) throws IOException {
    String beside = checkpoint.substring(0, checkpoint.lastIndexOf('/') + 1);
    for (Entry entry : entriesOf(checkpoint)) {
      Path file = CheckpointTransfer.prepare(parent, entry.name());
      if (entry.link() != null) {
        Files.createSymbolicLink(file, Path.of(entry.link()));
      } else {
        files
            .disk()
            .read(
                beside + entry.checkpoint(),
                part -> part.equals(entry.part()),
                in -> files.download(in, file));
        if (!Files.exists(file)) {
          throw new DamagedCheckpointException(
              beside + entry.checkpoint(), "it lacks " + entry.part());
        }
        Files.setLastModifiedTime(file, FileTime.from(entry.modified(), TimeUnit.MICROSECONDS));
      }
    }
    CheckpointFolder.dateFolders(parent, name);
  }

  /** Each entry names the checkpoint that has its content. */
  private List<Entry> entriesOf(String checkpoint) throws IOException {
    String own = checkpoint.substring(checkpoint.lastIndexOf('/') + 1);
    // Two ranks may have written a file of one name.
    Map<String, Entry> entries = new TreeMap<>();
    files
        .disk()
        .read(
            checkpoint,
            INDEX.asMatchPredicate(),
            in ->
                Json.read(new String(in.readAllBytes(), UTF_8), Index.class)
                    .files()
                    .forEach(
                        entry ->
                            entries.putIfAbsent(
                                entry.name(),
                                entry.storedAs(
                                    entry.part(),
                                    Objects.requireNonNullElse(entry.checkpoint(), own)))));
    return List.copyOf(entries.values());
  }

  private static Entry describe(String name, Path file) throws IOException {
    BasicFileAttributes attributes =
        Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    String link = attributes.isSymbolicLink() ? Files.readSymbolicLink(file).toString() : null;
    return new Entry(
        name,
        attributes.size(),
        attributes.lastModifiedTime().to(TimeUnit.MICROSECONDS),
        link,
        null,
        null);
  }
}
