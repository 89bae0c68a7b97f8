package io.weft.am.coordinator.builtin;

import io.weft.am.coordinator.common.CoordinatorContext;
import io.weft.am.coordinator.common.EventLog;
import io.weft.am.coordinator.driver.StagingFolderRequest;

/** The coordinator's parts that a {@link Phase} works with. */
record PhaseContext(
    CoordinatorContext context,
    EventLog eventLog,
    LaneAssigner assigner,
    ServerGroup servers,
    Checkpointing checkpointing,
    StagingFolderRequest output) {}
