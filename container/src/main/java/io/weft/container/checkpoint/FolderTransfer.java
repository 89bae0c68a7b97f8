package io.weft.container.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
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
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries one run's {@code --checkpoint-folder} to and from the job's checkpoints. Each container
 * stores an index of its files. A file is uploaded once, and later indexes name the checkpoint that
 * has it. After a restore every container has all ranks' files, and rank 0's index carries them on.
 * For one thread, and every call blocks.
 */
public final class FolderTransfer {
  private static final Pattern INDEX = Pattern.compile("folder-\\d+\\.json");

  /**
   * A checkpoint is kept for as long as one of its files is used. So once under one part in this
   * many of its bytes is, those files are uploaded again.
   */
  private static final int MOST_BYTES_KEPT_PER_USED = 4;

  /** The components' names are part of the stored format, and so are those of the records in it. */
  private record Index(int rank, List<Entry> files) {}

  /**
   * One version of a file, or a symbolic link.
   *
   * @param modified in microseconds since 1970
   */
  private record FileVersion(String name, long length, long modified, @Nullable String link) {}

  /**
   * Where a file's content is stored.
   *
   * @param checkpoint the name of the checkpoint with that part; null for the index's own
   * @param uploadBytes the size of all the parts that were uploaded with it
   */
  private record Place(String part, @Nullable String checkpoint, long uploadBytes) {}

  /**
   * A file in an index.
   *
   * @param writer the rank of the container that wrote it
   * @param place null for a link
   */
  private record Entry(FileVersion file, int writer, @Nullable Place place) {}

  private final CheckpointTransfer files;
  private final String name;
  private final int rank;

  /** Who wrote each file that this run began with. */
  private final Map<FileVersion, Integer> writers = new HashMap<>();

  /** {@code name} is the folder's, and {@code rank} this container's place among the workers. */
  public FolderTransfer(CheckpointTransfer files, String name, int rank) {
    this.files = files;
    this.name = name;
    this.rank = rank;
  }

  /** Puts the files of all ranks in {@code parent}. */
  public void restore(String checkpoint, Path parent) throws IOException {
    String beside = checkpoint.substring(0, checkpoint.lastIndexOf('/') + 1);
    for (Entry entry : entriesOf(checkpoint)) {
      Path file = CheckpointTransfer.prepare(parent, entry.file().name());
      Place place = entry.place();
      if (place == null) {
        Files.createSymbolicLink(file, Path.of(requireNonNull(entry.file().link())));
      } else {
        files
            .disk()
            .read(
                beside + place.checkpoint(), place.part()::equals, in -> files.download(in, file));
        if (!Files.exists(file)) {
          throw new DamagedCheckpointException(
              beside + place.checkpoint(), "it lacks " + place.part());
        }
        Files.setLastModifiedTime(
            file, FileTime.from(entry.file().modified(), TimeUnit.MICROSECONDS));
      }
      writers.put(entry.file(), entry.writer());
    }
    CheckpointFolder.dateFolders(parent, name);
  }

  /**
   * The restored files that this rank's container wrote or, if not {@code own}, that others did.
   */
  public Set<String> restored(boolean own) {
    return Maps.filterValues(writers, writer -> (writer == rank) == own).keySet().stream()
        .map(FileVersion::name)
        .collect(Collectors.toSet());
  }

  /** Those of these files of {@code parent} that are not still as another container wrote them. */
  public List<String> ownAmong(Path parent, Collection<String> names) throws IOException {
    List<String> own = new ArrayList<>();
    for (String each : names) {
      if (writers.getOrDefault(versionOf(parent, each), rank) == rank) {
        own.add(each);
      }
    }
    return own;
  }

  /** Stores all of the folder that a step holds. */
  public TaskState.Transferred uploadAll(Path step, Transfer.Step transfer) throws IOException {
    return upload(step, FileStamp.allIn(step, name).keySet(), transfer);
  }

  /** Stores these files of {@code parent}, uploading those that the transfer's base lacks. */
  public TaskState.Transferred upload(Path parent, Set<String> names, Transfer.Step transfer)
      throws IOException {
    List<FileVersion> versions = new ArrayList<>();
    for (String each : names) {
      versions.add(versionOf(parent, each));
    }
    Map<FileVersion, Place> places = reusable(Set.copyOf(versions), transfer.base());
    List<String> uses =
        places.values().stream()
            .flatMap(place -> Stream.ofNullable(place.checkpoint()))
            .distinct()
            .toList();
    List<FileVersion> missing =
        versions.stream().filter(file -> file.link() == null && !places.containsKey(file)).toList();
    long bytes = missing.stream().mapToLong(FileVersion::length).sum();
    List<StoredFile> parts = new ArrayList<>();
    for (FileVersion file : missing) {
      String part = "file-" + rank + "-" + parts.size();
      parts.add(files.upload(parent.resolve(file.name()), transfer.folder(), part));
      if (!file.equals(versionOf(parent, file.name()))) {
        throw new IOException(file.name() + " was written again while it was being copied");
      }
      places.put(file, new Place(part, null, bytes));
    }
    List<Entry> entries =
        versions.stream()
            .map(file -> new Entry(file, writers.getOrDefault(file, rank), places.get(file)))
            .toList();
    byte[] index = Json.pretty(new Index(rank, entries)).getBytes(UTF_8);
    parts.add(
        files.disk().write(transfer.folder(), "folder-" + rank + ".json", out -> out.write(index)));
    return new TaskState.Transferred(
        transfer.id(), parts, List.of(), ownAmong(parent, names), uses, null);
  }

  /** Where earlier checkpoints have those of these files that need no upload. */
  private Map<FileVersion, Place> reusable(Set<FileVersion> wanted, @Nullable String base)
      throws IOException {
    Map<FileVersion, Place> places = new HashMap<>();
    Map<Place, Long> usedBytes = new HashMap<>();
    try {
      for (Entry entry : base == null ? List.<Entry>of() : entriesOf(base)) {
        if (entry.place() != null && wanted.contains(entry.file())) {
          places.put(entry.file(), entry.place());
          usedBytes.merge(uploadOf(entry.place()), entry.file().length(), Long::sum);
        }
      }
    } catch (DamagedCheckpointException e) {
      // Then every file is uploaded, and this checkpoint depends on no other.
    }
    places
        .values()
        .removeIf(
            place ->
                usedBytes.getOrDefault(uploadOf(place), 0L) * MOST_BYTES_KEPT_PER_USED
                    < place.uploadBytes());
    return places;
  }

  /** The same for all the parts that were uploaded together. */
  private static Place uploadOf(Place place) {
    return new Place("", place.checkpoint(), place.uploadBytes());
  }

  /**
   * Each place names its checkpoint. A file that its writer lists replaces one that is carried on.
   */
  private Collection<Entry> entriesOf(String checkpoint) throws IOException {
    String own = checkpoint.substring(checkpoint.lastIndexOf('/') + 1);
    List<Index> indexes = new ArrayList<>();
    files
        .disk()
        .read(
            checkpoint,
            INDEX.asMatchPredicate(),
            in -> indexes.add(Json.read(new String(in.readAllBytes(), UTF_8), Index.class)));
    Map<String, Entry> entries = new TreeMap<>();
    for (Index index : indexes) {
      for (Entry entry : index.files()) {
        Place place = entry.place();
        if (entry.writer() == index.rank() || !entries.containsKey(entry.file().name())) {
          entries.put(
              entry.file().name(),
              place == null || place.checkpoint() != null
                  ? entry
                  : new Entry(
                      entry.file(),
                      entry.writer(),
                      new Place(place.part(), own, place.uploadBytes())));
        }
      }
    }
    return entries.values();
  }

  private static FileVersion versionOf(Path parent, String name) throws IOException {
    Path file = parent.resolve(name);
    BasicFileAttributes attributes =
        Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
    return attributes.isSymbolicLink()
        ? new FileVersion(name, 0, 0, Files.readSymbolicLink(file).toString())
        : new FileVersion(
            name, attributes.size(), attributes.lastModifiedTime().to(TimeUnit.MICROSECONDS), null);
  }
}
