package io.weft.gpu;

/**
 * One device, as the CUDA driver describes it.
 *
 * @param uuid as nvidia-smi prints it, {@code GPU-xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx}; unlike an
 *     index, it means the same device in every process
 */
public record Gpu(String uuid, String name, long memoryBytes) {
  public Gpu {
    // The UUID becomes a file's name and an entry of a comma-separated list.
    if (!uuid.matches("[\\w-]+")) {
      throw new IllegalArgumentException("\"" + uuid + "\" is not a GPU's UUID.");
    }
  }
}
