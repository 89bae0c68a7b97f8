package io.weft.core.status;

import org.jspecify.annotations.Nullable;

/**
 * One of a task's devices.
 *
 * @param usedBytes by all processes, a few seconds ago; null where nvidia-smi does not say
 */
public record GpuStatus(String uuid, String name, long memoryBytes, @Nullable Long usedBytes) {}
