package io.weft.container.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Doubles;
import com.google.gson.JsonParseException;
import io.weft.core.Json;
import io.weft.core.control.ProgramMetrics;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The file to which one rank's {@code weft} module appends its reports, a line of JSON each. It is
 * removed whenever it has grown large, and the next report makes it again. For one thread.
 */
public final class ReportLog implements Closeable {
  private static final int MOST_BYTES = 1 << 20;

  private final Path file;
  private @Nullable FileChannel current;

  /** The removed file. It is read once more, since a writer may have had it open. */
  private @Nullable FileChannel removed;

  public ReportLog(Path file) {
    this.file = file;
  }

  /** All the reports since the last call, as one. Of two values of one name, the later counts. */
  public Optional<ProgramMetrics> take() throws IOException {
    List<String> lines = new ArrayList<>();
    if (removed != null) {
      lines.addAll(newLines(removed));
      removed.close();
      removed = null;
    }
    if (current == null && Files.exists(file)) {
      current = FileChannel.open(file);
    }
    if (current != null) {
      lines.addAll(newLines(current));
      if (current.position() > MOST_BYTES) {
        Files.deleteIfExists(file);
        removed = current;
        current = null;
      }
    }
    return lines.stream().flatMap(line -> parse(line).stream()).reduce(ProgramMetrics::followedBy);
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(current);
    IOUtils.closeQuietly(removed);
  }

  /** Of a backlog, only the end. */
  private static List<String> newLines(FileChannel channel) throws IOException {
    long size = channel.size();
    long from = Math.max(Math.min(channel.position(), size), size - 2 * MOST_BYTES);
    byte[] bytes = Channels.newInputStream(channel.position(from)).readNBytes((int) (size - from));
    int end = Bytes.lastIndexOf(bytes, (byte) '\n') + 1;
    channel.position(from + end);
    return new String(bytes, 0, end, UTF_8).lines().toList();
  }

  /** The file is the program's, so a line may be anything. */
  private static Optional<ProgramMetrics> parse(String line) {
    try {
      return Optional.of(Json.read(line, ProgramMetrics.class))
          .filter(
              report ->
                  report.values() != null
                      && report.values().values().stream()
                          .allMatch(value -> value != null && Doubles.tryParse(value) != null));
    } catch (JsonParseException e) {
      return Optional.empty();
    }
  }
}
