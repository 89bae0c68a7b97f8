package io.weft.gpu;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Reads how full the devices are through nvidia-smi, which needs no context. Safe for any thread.
 */
public final class MemoryGauge {
  private static final Duration DEADLINE = Duration.ofSeconds(10);
  private static final Pattern LINE = Pattern.compile("(?m)^(GPU-[\\w-]+), (\\d{1,12})$");

  private MemoryGauge() {}

  /**
   * The bytes in use, by UUID.
   *
   * @throws IOException if nvidia-smi is not on the PATH, or hangs
   */
  public static Map<String, Long> read() throws IOException {
    Errand smi =
        Errand.run(
                List.of(
                    "nvidia-smi", "--query-gpu=uuid,memory.used", "--format=csv,noheader,nounits"),
                Map.of(),
                DEADLINE)
            .orElseThrow(() -> new IOException("nvidia-smi did not answer"));
    return LINE.matcher(smi.output())
        .results()
        .collect(
            Collectors.toMap(
                line -> line.group(1), line -> Long.parseLong(line.group(2)) << 20, Math::max));
  }
}
