package io.weft.gpu;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What nvidia-smi says of the devices, for which it needs no context on them. Each call throws if
 * it is not on the PATH, or hangs. Safe for any thread.
 */
public final class NvidiaSmi {
  private static final Duration DEADLINE = Duration.ofSeconds(5);
  private static final Pattern MEMORY = Pattern.compile("(?m)^(GPU-[\\w-]+), (\\d{1,12})$");

  private NvidiaSmi() {}

  /** The memory in use on each device, by UUID. */
  public static Map<String, Long> usedBytes() throws IOException {
    return MEMORY
        .matcher(ask("--query-gpu=uuid,memory.used"))
        .results()
        .collect(
            Collectors.toMap(
                line -> line.group(1), line -> Long.parseLong(line.group(2)) << 20, Math::max));
  }

  /** The UUIDs of the devices on which some process has a context. */
  static List<String> devicesInUse() throws IOException {
    return ask("--query-compute-apps=gpu_uuid").lines().toList();
  }

  private static String ask(String query) throws IOException {
    return Subprocess.run(
            List.of("nvidia-smi", query, "--format=csv,noheader,nounits"), Map.of(), DEADLINE)
        .orElseThrow(() -> new IOException("nvidia-smi did not answer"))
        .output();
  }
}
