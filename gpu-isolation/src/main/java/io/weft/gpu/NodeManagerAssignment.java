package io.weft.gpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The devices that a NodeManager's GPU plugin has set aside for a container. Safe for any thread.
 */
public final class NodeManagerAssignment {

  private static final int MAX_BYTES = 1 << 20;

  // The parts of the NodeManager's answer that matter here.
  private record Answer(
      @Nullable List<Assigned> assignedGpuDevices, @Nullable Inventory gpuDeviceInformation) {}

  private record Assigned(int minorNumber, @Nullable String containerId) {}

  private record Inventory(@Nullable List<Device> gpus) {}

  private record Device(int minorNumber, String uuid) {}

  private NodeManagerAssignment() {}

  /**
   * Returns the UUIDs of the container's devices; none without the plugin.
   *
   * @param webAddress the NodeManager's {@code host:port}
   * @param timeout for its answer, which waits for a run of nvidia-smi for each caller in turn
   */
  public static Set<String> of(String webAddress, String container, Duration timeout)
      throws IOException {
    URLConnection connection =
        URI.create("http://" + webAddress + "/ws/v1/node/resources/yarn.io%2Fgpu")
            .toURL()
            .openConnection(Proxy.NO_PROXY);
    connection.setConnectTimeout((int) timeout.toMillis());
    connection.setReadTimeout((int) timeout.toMillis());
    connection.setRequestProperty("Accept", "application/json");
    try (InputStream in = connection.getInputStream()) {
      return parse(new String(in.readNBytes(MAX_BYTES), UTF_8), container);
    } catch (JsonParseException e) {
      throw new IOException(e);
    }
  }

  static Set<String> parse(String json, String container) {
    Answer answer = new Gson().fromJson(json, Answer.class);
    if (answer == null
        || answer.assignedGpuDevices() == null
        || answer.gpuDeviceInformation() == null
        || answer.gpuDeviceInformation().gpus() == null) {
      return Set.of();
    }
    // Match devices by minor number. It can differ from the index, and only the minor number is in
    // both of the answer's lists.
    List<Integer> minors =
        answer.assignedGpuDevices().stream()
            .filter(each -> container.equals(each.containerId()))
            .map(Assigned::minorNumber)
            .toList();
    return answer.gpuDeviceInformation().gpus().stream()
        .filter(device -> minors.contains(device.minorNumber()))
        .map(Device::uuid)
        .collect(Collectors.toSet());
  }
}
