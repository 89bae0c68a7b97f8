package io.weft.container.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import io.weft.container.host.LogFile;
import io.weft.container.host.Supervisor;
import io.weft.core.HumanReadable;
import io.weft.core.control.Message;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Passes what a program writes on to the master, as far as a person could read it. */
final class OutputRelay {
  private static final int MOST_BYTES_AT_ONCE = 32 << 10;

  private final Path file;
  private final Supervisor.Uplink master;
  private long position;

  OutputRelay(LogFile from, Supervisor.Uplink master) {
    this.file = from.path();
    this.position = from.start();
    this.master = master;
  }

  /** Sends whole lines or, if {@code last}, all that there is. Without a master they wait. */
  void pump(boolean last) {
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
    // Of a progress bar that redraws its line, only the last picture.
    String text =
        new String(bytes, 0, end, UTF_8)
            .replaceFirst("\r?\n\\z", "")
            .replaceAll("(?md)^[^\n]*\r(?=[^\n])", "");
    if (end > 0 && master.send(new Message.Output(skipped + text))) {
      position = from + end;
    }
  }
}
