package io.weft.core.jvm;

import com.google.common.primitives.Ints;
import io.weft.core.ExitCodes;
import java.io.File;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What Linux's {@code /proc} shows of processes. One that has gone shows nothing. */
public final class ProcFiles {
  private static final Pattern RESIDENT = Pattern.compile("\\nVmRSS:\\s*(\\d+) kB");

  private static final Pattern VIRTUAL = Pattern.compile("\\nVmSize:\\s*(\\d+) kB");

  private static final Pattern CAUGHT = Pattern.compile("\\nSigCgt:\\s*(\\p{XDigit}+)");

  private ProcFiles() {}

  /** This process and its descendants. */
  public static List<ProcessHandle> thisTree() {
    ProcessHandle self = ProcessHandle.current();
    return Stream.concat(Stream.of(self), self.descendants()).toList();
  }

  /** The memory that the processes hold. */
  public static long residentBytes(List<ProcessHandle> processes) {
    return bytes(RESIDENT, processes);
  }

  /** The address space that the processes have reserved. */
  static long virtualBytes(List<ProcessHandle> processes) {
    return bytes(VIRTUAL, processes);
  }

  /** Whether it is stopped, as by SIGSTOP. */
  public static boolean isStopped(ProcessHandle process) {
    return read(process, "status").contains("\nState:\tT");
  }

  /** Whether it has not ended. Unlike for Java, an orphan that nobody has reaped has ended. */
  public static boolean isRunning(ProcessHandle process) {
    return process.isAlive() && !read(process, "status").contains("\nState:\tZ");
  }

  /** As a shell gives it. Only a process that has ended and is not yet reaped has one. */
  public static Optional<Integer> exitCodeOf(ProcessHandle process) {
    String stat = read(process, "stat").strip();
    return Optional.ofNullable(
            stat.contains(") Z ") ? Ints.tryParse(stat.substring(stat.lastIndexOf(' ') + 1)) : null)
        .map(status -> (status & 0x7f) == 0 ? status >> 8 : ExitCodes.SIGNALLED + (status & 0x7f));
  }

  /** Whether it has a handler for the signal with this number. */
  public static boolean catches(ProcessHandle process, int signal) {
    Matcher mask = CAUGHT.matcher(read(process, "status"));
    return mask.find() && new BigInteger(mask.group(1), 16).testBit(signal - 1);
  }

  /** The links to the files that the processes have open for writing. */
  public static Stream<Path> writingDescriptors(List<ProcessHandle> processes) {
    return descriptors(processes)
        .filter(
            descriptor -> {
              try {
                // The link's own mode says how the descriptor was opened.
                return Files.getPosixFilePermissions(descriptor, LinkOption.NOFOLLOW_LINKS)
                    .contains(PosixFilePermission.OWNER_WRITE);
              } catch (IOException closed) {
                return false;
              }
            });
  }

  /** What a descriptor's link names; empty if it has been closed. */
  public static String targetOf(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString();
    } catch (IOException closed) {
      return "";
    }
  }

  /** Whether it was started with this variable. */
  public static boolean hasVariable(ProcessHandle process, String name) {
    return ("\0" + read(process, "environ")).contains("\0" + name + "=");
  }

  /** The links to the files and sockets that the processes have open. */
  public static Stream<Path> descriptors(List<ProcessHandle> processes) {
    return processes.stream()
        .flatMap(
            process -> Stream.ofNullable(new File("/proc/" + process.pid() + "/fd").listFiles()))
        .flatMap(Stream::of)
        .map(File::toPath);
  }

  private static long bytes(Pattern line, List<ProcessHandle> processes) {
    return processes.stream()
        .map(process -> line.matcher(read(process, "status")))
        .filter(Matcher::find)
        .mapToLong(found -> Long.parseLong(found.group(1)) << 10)
        .sum();
  }

  private static String read(ProcessHandle process, String name) {
    try {
      return Files.readString(
          Path.of("/proc/" + process.pid() + "/" + name), StandardCharsets.ISO_8859_1);
    } catch (IOException gone) {
      return "";
    }
  }
}
