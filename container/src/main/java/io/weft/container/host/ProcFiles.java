package io.weft.container.host;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What Linux's {@code /proc} shows of processes. One that has gone shows nothing. */
public final class ProcFiles {
  private static final Pattern RESIDENT = Pattern.compile("\\nVmRSS:\\s*(\\d+) kB");

  private ProcFiles() {}

  /** The memory that this process and its descendants hold. */
  public static long residentBytesOfThisTree() {
    ProcessHandle self = ProcessHandle.current();
    return Stream.concat(Stream.of(self), self.descendants())
        .map(process -> RESIDENT.matcher(status(process)))
        .filter(Matcher::find)
        .mapToLong(line -> Long.parseLong(line.group(1)) << 10)
        .sum();
  }

  /** Whether it is stopped, as by SIGSTOP. */
  public static boolean isStopped(ProcessHandle process) {
    return status(process).contains("\nState:\tT");
  }

  /** The links to the files and sockets that the processes have open. */
  public static Stream<Path> descriptors(List<ProcessHandle> processes) {
    return processes.stream()
        .flatMap(
            process -> Stream.ofNullable(new File("/proc/" + process.pid() + "/fd").listFiles()))
        .flatMap(Stream::of)
        .map(File::toPath);
  }

  private static String status(ProcessHandle process) {
    try {
      return Files.readString(
          Path.of("/proc/" + process.pid() + "/status"), StandardCharsets.ISO_8859_1);
    } catch (IOException gone) {
      return "";
    }
  }
}
