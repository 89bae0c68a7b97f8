package io.weft.am.coordinator.driver;

import io.weft.am.coordinator.checkpoints.CheckpointCoordinator;
import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.MasterSnapshot;
import io.weft.am.coordinator.tasks.RestartPolicy;
import io.weft.am.coordinator.tasks.TaskRegistry;

/**
 * The parts from which a {@link JobDriver} is built. It hands each of its states what that needs.
 */
public record DriverContext(
    CoordinatorContext context,
    TaskRegistry registry,
    RestartPolicy restartPolicy,
    CheckpointCoordinator checkpoints,
    OutputStagingFolder output,
    MasterSnapshot snapshot) {}
