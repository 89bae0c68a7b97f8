package io.weft.container.host;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Measures the memory that this process and its descendants hold, on a thread of its own. */
public final class MemoryMonitor {
  private static final Duration EVERY = Duration.ofSeconds(3);
  private static final Pattern RESIDENT = Pattern.compile("\\nVmRSS:\\s*(\\d+) kB");

  private MemoryMonitor() {}

  @SuppressWarnings("FutureReturnValueIgnored")
  public static void watch(LongConsumer onBytes) {
    Executors.newSingleThreadScheduledExecutor(
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat("footprint").build())
        .scheduleWithFixedDelay(
            () -> onBytes.accept(measure()),
            EVERY.toMillis(),
            EVERY.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  private static long measure() {
    ProcessHandle self = ProcessHandle.current();
    return Stream.concat(Stream.of(self), self.descendants())
        .mapToLong(MemoryMonitor::residentBytes)
        .sum();
  }

  private static long residentBytes(ProcessHandle process) {
    try {
      Matcher line =
          RESIDENT.matcher(
              Files.readString(
                  Path.of("/proc/" + process.pid() + "/status"), StandardCharsets.ISO_8859_1));
      return line.find() ? Long.parseLong(line.group(1)) << 10 : 0;
    } catch (IOException gone) {
      return 0;
    }
  }
}
