package io.weft.container.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import io.weft.container.host.LogFile;
import io.weft.core.HumanReadable;
import io.weft.core.control.Message;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;

/**
 * Passes on to the master what a program writes. If it writes too fast to read, lines are skipped.
 */
final class OutputRelay {
  private static final int MOST_BYTES_AT_ONCE = 32 << 10;

  private final Path file;
  private long position;

  OutputRelay(LogFile from) {
    this.file = from.path();
    this.position = from.start();
  }

  /** Sends whole lines or, if {@code last}, all that there is. Without a master they wait. */
  void send(boolean last, Predicate<Message> master) {
    long length = file.toFile().length();
    // A shell that writes to /dev/stderr empties the file first.
    position = position <= length ? position : 0;
    long from = Math.max(position, length - MOST_BYTES_AT_ONCE);
    if (from >= length) {
      return;
    }
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      in.skipNBytes(from);
      bytes = in.readNBytes((int) (length - from));
    } catch (IOException emptied) {
      return;
    }
    int end =
        last || bytes.length == MOST_BYTES_AT_ONCE
            ? bytes.length
            : Bytes.lastIndexOf(bytes, (byte) '\n') + 1;
    String skipped =
        from == position
            ? ""
            : "(%s more are in the task's log.)\n".formatted(HumanReadable.size(from - position));
    // Of a progress bar that redraws its line, only the last version.
    String text =
        new String(bytes, 0, end, UTF_8)
            .replaceFirst("\r?\n\\z", "")
            .replaceAll("(?md)^[^\n]*\r(?=[^\n])", "");
    if (end > 0 && master.test(new Message.Output(skipped + text))) {
      position = from + end;
    }
  }
}
